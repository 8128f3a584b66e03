import { zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { badFile, messageOf } from "../base/errors.js";
import { LIMITS, checkLimit } from "../base/limits.js";
import { quote, quoteSome } from "../base/text.js";
import type { SourceOptions } from "../request/source-options.js";
import { decodeText } from "../storage/input.js";
import { tableOfRows } from "../tables/cells.js";
import type { Table } from "../tables/table.js";

export async function readXlsx(
  members: Record<string, Uint8Array>,
  name: string,
  options: SourceOptions,
): Promise<Table> {
  for (const [member, bytes] of Object.entries(members)) {
    if (/sheet[^/]*\.xml$/i.test(member)) checkExtent(decodeText(bytes, name), name);
  }
  // Packed again from members of known size, so that the library cannot be made to unpack more.
  const sheets = await readWorkbook(new Blob([zipSync(members, { level: 0 })])).catch((error: unknown) => {
    throw badFile(
      name,
      `the workbook cannot be read (${messageOf(error)}). Open it and save it again as .xlsx.`,
    );
  });
  const { sheet } = options;
  const names = sheets.map((candidate) => candidate.sheet);
  const numberCount = (rows: unknown[][]): number =>
    rows.filter((row) => row.some((cell) => typeof cell === "number")).length;
  const withData = sheets.length === 1 ? sheets : sheets.filter(({ data }) => numberCount(data) > 1);
  const chosen =
    sheet === undefined
      ? withData.length === 1
        ? withData[0]
        : undefined
      : sheets[names.includes(String(sheet)) ? names.indexOf(String(sheet)) : Number(sheet) - 1];
  if (!chosen) {
    const problem =
      sheet === undefined ? `${withData.length} sheets hold numbers` : `there is no sheet ${quote(sheet)}`;
    throw badFile(name, `${problem}. Choose one of ${quoteSome(names, 10)} with \`sheet\` (--sheet).`);
  }
  return {
    ...tableOfRows(sheets.length > 1 ? `${name} (${chosen.sheet})` : name, chosen.data, options),
    format: "xlsx",
  };
}

/** The library fills in the whole rectangle up to the farthest cell. */
function checkExtent(xml: string, name: string): void {
  let [rows, letters] = [0, ""];
  for (const [, column = "", row] of xml.matchAll(/ r=["']([A-Z]+)?(\d+)["']/g)) {
    rows = Math.max(rows, Number(row));
    if (column.length > letters.length || (column.length === letters.length && column > letters))
      letters = column;
  }
  const columns = [...letters].reduce((number, letter) => 26 * number + letter.charCodeAt(0) - 64, 0);
  checkLimit(
    rows * Math.max(columns, 1),
    LIMITS.sheetCells,
    `Cells in a sheet of ${name}`,
    "Delete stray cells far from the table, or save it as CSV.",
  );
}
