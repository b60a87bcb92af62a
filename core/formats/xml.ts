/** XML as a small tree, for every format that users bring. */
import { SaxesParser } from 'saxes';
import { limits } from '../model/limits.ts';
import { messageOf, Refusal } from '../model/refusal.ts';
import { fileText } from './file-text.ts';

export interface XmlElement {
  /** Without its prefix. */
  name: string;
  namespace: string;
  /** By name without prefix. Namespace declarations are left out. */
  attributes: Map<string, string>;
  children: XmlElement[];
  text: string;
  line: number;
}

/** Line 0 is for elements that come from no file. */
export function faultAt({ line }: { line: number }, message: string): Refusal {
  return new Refusal('invalid', line === 0 ? message : `Line ${line}: ${message}`);
}

/** The text of an XML file, in the encoding that its first bytes or its declaration name. */
export function xmlText(bytes: Uint8Array): string {
  const declaration = String.fromCharCode(...bytes.subarray(0, 100));
  return fileText(bytes, /^<\?xml[^>]*encoding=["'](?!utf|unicode)([\w-]+)/i.exec(declaration)?.[1]);
}

function strayAmpersand(text: string): { line: number } | undefined {
  for (const { 0: found, index } of text.matchAll(/<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|&(?!#?\w+;)/gs)) {
    if (found === '&') return { line: text.slice(0, index).split('\n').length };
  }
  return undefined;
}

function malformed(text: string, place: { line: number }, error: unknown): Refusal {
  // The parser reads an unescaped & up to the next semicolon, so it reports the error far from the cause.
  const stray = strayAmpersand(text);
  if (stray && stray.line <= place.line) return faultAt(stray, 'This is not well-formed XML. Write & as &amp;.');
  const cause = messageOf(error)
    .replace(/^\d+:\d+: /, '')
    .replace(/\.$/, '');
  return faultAt(place, `This is not well-formed XML (${cause}).`);
}

export function parseXml(source: Uint8Array | string): XmlElement {
  if (source.length > limits.xmlBytes) {
    throw new Refusal('invalid', `The XML is over the limit of ${limits.xmlBytes / 2 ** 20} MB. Split it.`);
  }
  const text = typeof source === 'string' ? source : xmlText(source);
  // Scripts that write XML often start it with an empty line, which no declaration may follow.
  const content = text.trimStart();
  const skippedLines = text.slice(0, text.length - content.length).split('\n').length - 1;
  const parser = new SaxesParser({ xmlns: true, position: true, defaultXMLVersion: '1.0', forceXMLVersion: true });
  const here = (): { line: number } => ({ line: parser.line + skippedLines });
  const document: XmlElement = { name: '', namespace: '', attributes: new Map(), children: [], text: '', line: 1 };
  const open = [document];
  const current = (): XmlElement => open.at(-1) ?? document;
  let tagStart = here();
  let elements = 0;

  // There is no error handler: a seventh handler makes V8 keep the parser's fields in a hash table, which halves its
  // speed.
  parser.on('doctype', () => {
    throw faultAt(here(), 'A DTD is not allowed. Remove the <!DOCTYPE>.');
  });
  parser.on('opentagstart', () => {
    // The parser has read one character past the name, which may be a line end.
    tagStart = { line: here().line - (parser.column === 0 ? 1 : 0) };
    if (open.length > limits.xmlDepth) throw faultAt(tagStart, `Elements are nested over ${limits.xmlDepth} deep.`);
    if (++elements > limits.xmlElements)
      throw faultAt(tagStart, `There are over ${limits.xmlElements} elements. Split the file.`);
  });
  parser.on('opentag', (tag) => {
    const attributes = new Map<string, string>();
    for (const name in tag.attributes) {
      const { prefix, local, value } = tag.attributes[name]!;
      if (name !== 'xmlns' && prefix !== 'xmlns') attributes.set(local, value);
    }
    const element = { name: tag.local, namespace: tag.uri, attributes, children: [], text: '', line: tagStart.line };
    current().children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => open.pop());
  parser.on('text', (piece) => (current().text += piece));
  parser.on('cdata', (piece) => (current().text += piece));
  try {
    parser.write(content).close();
  } catch (error) {
    throw error instanceof Refusal ? error : malformed(text, here(), error);
  }
  return document.children[0] ?? document;
}

export function childrenNamed({ children }: XmlElement, name: string): XmlElement[] {
  return children.filter(
    (child) => child.name.length === name.length && child.name.toLowerCase() === name.toLowerCase(),
  );
}

export interface XmlDraft {
  name: string;
  attributes?: Record<string, string>;
  content?: string | Iterable<XmlDraft>;
}

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

const unwritable = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** Replaces the characters that XML cannot hold, so that an error message can always be sent. */
export function writable(text: string): string {
  return text.replaceAll(unwritable, '\ufffd');
}

function escaped(text: string): string {
  if (!/[^ -\ud7ff]|[&<>"]/.test(text)) return text;
  if (text.search(unwritable) >= 0) {
    throw new Refusal('invalid', `XML cannot hold the control character in ${JSON.stringify(text.slice(0, 80))}.`);
  }
  // A reader turns a plain line end or tab in an attribute into a space.
  return text.replaceAll(/[&<>"\t\n\r]/g, (character) => entities[character] ?? `&#${character.charCodeAt(0)};`);
}

function* elementLines({ name, attributes = {}, content = [] }: XmlDraft, indent: string): Generator<string> {
  let start = `${indent}<${name}`;
  for (const key in attributes) start += ` ${key}="${escaped(attributes[key]!)}"`;
  if (typeof content === 'string') return yield content ? `${start}>${escaped(content)}</${name}>\n` : `${start} />\n`;
  let isEmpty = true;
  for (const child of content) {
    if (isEmpty) yield `${start}>\n`;
    isEmpty = false;
    yield* elementLines(child, `${indent}  `);
  }
  yield isEmpty ? `${start} />\n` : `${indent}</${name}>\n`;
}

/** Each line is written only when it is asked for, so a long document can be written in steps. */
export function* xmlLines(root: XmlDraft): Generator<string> {
  yield '<?xml version="1.0" encoding="utf-8"?>\n';
  yield* elementLines(root, '');
}

export function writeXml(root: XmlDraft): string {
  return [...xmlLines(root)].join('');
}
