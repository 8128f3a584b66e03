import { crc32 } from "node:zlib";
import { unzipSync } from "fflate";
import { InputError, badFile, messageOf } from "../base/errors.js";
import { checkUnpacked } from "../storage/input.js";

/** Unpacks each member into the room that the archive declares for it, and no more. */
export function unzip(bytes: Buffer, name: string): Record<string, Uint8Array> {
  let total = 0;
  try {
    unzipSync(bytes, { filter: ({ originalSize }) => (checkUnpacked((total += originalSize), name), false) });
    const members = unzipSync(bytes);
    // fflate does not verify checksums. Each member's is in the archive's directory.
    const checksum = Buffer.alloc(4);
    for (const [member, content] of Object.entries(members)) {
      checksum.writeUInt32LE(crc32(content));
      if (bytes.lastIndexOf(checksum) < 0) throw new Error(`wrong checksum for ${member}`);
    }
    return members;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw badFile(
      name,
      `the zip archive (.xlsx or .npz) is cut short or corrupt (${messageOf(error)}). Copy or save it again.`,
    );
  }
}
