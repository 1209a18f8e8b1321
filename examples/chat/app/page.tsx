import { loadChat } from "declaim/ai-sdk";
import { redirect } from "next/navigation";
import { currentUser, storeOf } from "@/store";
import { Conversation } from "./conversation";

// The chat's id is in the address, so a reload opens the same chat.
export default async function Page({ searchParams }: { searchParams: Promise<{ chat?: string | string[] }> }) {
  const { chat: id } = await searchParams;
  if (typeof id !== "string" || !/^[\w-]{1,128}$/.test(id)) redirect(`/?chat=${crypto.randomUUID()}`);
  return <Conversation key={id} id={id} stored={await loadChat(storeOf(currentUser()), id)} />;
}
