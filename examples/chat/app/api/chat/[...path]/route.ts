// GET /api/chat/{id} gives a chat's messages, and GET /api/chat/{id}/stream its last reply, for `resumeStream`.
export { POST as GET } from "../route";
