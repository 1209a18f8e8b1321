// A folder of leases to one table, with the page of each fact. `npm start` hands `readLease` to `declaim run`.
import type { Passage } from "declaim";
import { chunked } from "declaim/documents";

interface Lease {
  /** The tenant's full name. */
  tenant: Passage<"text">;
  rent: {
    perMonth: number;
    /** The amount, as the lease writes it. */
    source: Passage<"text">;
  };
  /** The sentence on pets, if there is one. */
  pets?: Passage<"text">;
}

function matchesSource({ rent }: Lease): void {
  if (!rent.source.text.replaceAll(",", "").includes(String(rent.perMonth)))
    throw new Error("The rent's source must hold its amount.");
}

/**
 * @system You read leases. Leave out what the text does not say.
 * @prompt {text}
 * @check {@link matchesSource}
 * @temperature 0
 */
declare function extractLease(text: string): Promise<Lease>;

// A long lease is read in chunks. If two name different rents, its row gets an error, and not a guess.
export const readLease = chunked(extractLease, { argument: "text", merge: { "$.rent.source": "first" } });
