// Highlighting for SPIR-V assembly. The classes are those of the diff and the graph.

import { HighlightStyle, LanguageSupport, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface Lexer {
  /** Strings may span lines. */
  isInString: boolean;
}

const language = StreamLanguage.define<Lexer>({
  name: "spirv",
  startState: () => ({ isInString: false }),
  token,
  languageData: { commentTokens: { line: ";" }, wordChars: "%" },
});

const style = HighlightStyle.define([
  { tag: tags.comment, class: "t-comment" },
  { tag: tags.definition(tags.variableName), class: "t-result" },
  { tag: tags.variableName, class: "t-id" },
  { tag: tags.keyword, class: "t-opcode" },
  { tag: tags.number, class: "t-number" },
  { tag: tags.string, class: "t-string" },
  { tag: tags.atom, class: "t-enumerant" },
]);

export const spirv = new LanguageSupport(language, syntaxHighlighting(style));

function token(stream: StringStream, lexer: Lexer): string | null {
  if (lexer.isInString || stream.eat('"')) {
    stream.match(/^(?:[^"\\]|\\.?)*/);
    lexer.isInString = !stream.eat('"');
    return "string";
  }
  if (stream.match(/^;.*/)) return "comment";
  if (stream.match(/^%[^\s;"=]+/)) return stream.match(/^\s*=/, false) ? "variableName.definition" : "variableName";
  if (stream.match(/^Op[A-Z]\w*/)) return "keyword";
  if (stream.match(/^[-+!]?\.?\d(?!D\b)[\w.+-]*/)) return "number";
  if (stream.match(/^\w+/)) return "atom";
  stream.next();
  return null;
}
