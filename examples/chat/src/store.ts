// Chats as files, which several processes can share. docs/chat.md has the same for a database.
import { link, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import type { ChatStore } from "declaim/ai-sdk";

/** A real app takes the user from the request's session, so that nobody can open another's chat. */
export const currentUser = (): string => "guest";

export function storeOf(user: string): ChatStore {
  const folderOf = (id: string): string => `.chats/${encodeURIComponent(`${user} ${id}`)}`;
  return {
    async load(id) {
      // If the file is empty, a later revision has been saved since the folder was read.
      for (let tried = 0; ; ) {
        const names = await readdir(folderOf(id)).catch((error) =>
          error.code === "ENOENT" ? [] : Promise.reject(error),
        );
        const revision = Math.max(0, ...names.map(Number).filter(Number.isInteger));
        if (revision === 0) return undefined;
        if (revision === tried) throw new Error(`The last revision in ${folderOf(id)} is empty.`);
        const text = await readFile(`${folderOf(id)}/${revision}`, "utf8");
        if (text) return text;
        tried = revision;
      }
    },
    async save(id, revision, text) {
      const folder = folderOf(id);
      const draft = `${folder}/${crypto.randomUUID()}.tmp`;
      await mkdir(folder, { recursive: true });
      await writeFile(draft, text, { flush: true });
      try {
        // A link appears whole, and fails if its name is taken.
        await link(draft, `${folder}/${revision}`);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
        throw error;
      } finally {
        await rm(draft);
      }
      // Only the last text is kept. An empty file keeps the earlier name taken.
      await writeFile(draft, "");
      await rename(draft, `${folder}/${revision - 1}`);
      return true;
    },
  };
}
