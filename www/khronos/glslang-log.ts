// glslang's log, as errors at places in the files.

import type { Diagnostic } from "../ports";

/** What only repeats that there was an error. */
const ECHO = /^compilation terminated|^\d+ compilation errors/;

/** Where any character may stand. */
const FREE_TEXT = /\/\/.*|\/\*[^]*?\*\/|"[^"\n]*"/g;

/**
 * Reads such as `ERROR: 0:3: 'x' : undeclared identifier`, where 0 is an index in `texts`, and HLSL's
 * `0(3): error at column 5, …`. An indented line continues the one above.
 */
export function readErrors(log: string, texts: string[]): Diagnostic[] {
  const uniform = log.replace(/\s*\n +/g, " ").replace(/^(\d+)\((\d+)\): error at column \d+, (.*)/gm, "ERROR: $1:$2: $3");
  const files = texts.map((text) => text.split(/\r\n?|\n/));
  const code = texts.map((text) => text.replace(FREE_TEXT, (it) => it.replace(/./gu, " ")).split(/\r\n?|\n/));
  const errors = [...uniform.matchAll(/^ERROR: (?:(-?\d*):(\d+): )?(?:'(.*?)' : )?(.*)/gm)]
    .filter(([, , , , message = ""]) => !ECHO.test(message))
    .map(([, name = "0", number = "1", token = "", message = ""]) => {
      // The preamble, which holds the defines, has no index.
      const lines = /^\d+$/.test(name) ? files[Number(name)] : undefined;
      if (!lines) return { file: 0, line: 1, column: 1, message: `in the defines, ${explain(token, message.trim())}` };
      const line = Math.max(1, Math.min(Number(number), lines.length));
      const fault = findStrayCharacter(code[Number(name)]?.[line - 1] ?? "");
      return { file: Number(name), line, ...(fault ?? { ...findToken(lines[line - 1] ?? "", token), message: explain(token, message.trim()) }) };
    });
  return errors.filter((error, index) => error.line !== errors[index - 1]?.line || error.message !== errors[index - 1]?.message);
}

function explain(token: string, message: string): string {
  const missing = /there is no such file for header name: (.*)/.exec(message)?.[1];
  if (missing) return `\`#include\` finds no \`${missing}\`: add the file under Options, or open the whole folder`;
  return token ? `\`${token}\`: ${message}` : message;
}

/** glslang reads bytes, and so quotes a piece of such a character. Web pages and slides bring in `−` and hard spaces. */
function findStrayCharacter(code: string): { column: number; length: number; message: string } | undefined {
  const stray = /\P{ASCII}/u.exec(code);
  if (!stray) return undefined;
  const number = stray[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return { column: stray.index + 1, length: 1, message: `\`${stray[0]}\` (U+${number}) is not ASCII, which code must be: type it again` };
}

/** No column is given, so this takes the token's first place in its line as a whole word, or else the line. */
function findToken(line: string, token: string): { column: number; length: number } {
  const word = [...line.matchAll(/#?\w+|\S/g)].find(([text]) => text === token);
  const start = word?.index ?? line.length - line.trimStart().length;
  return { column: [...line.slice(0, start)].length + 1, length: [...(word?.[0] ?? line.trim())].length };
}
