/** The bodies of the XML API, which are what .NET's DataContractSerializer makes of lists, texts and numbers. */
import {
  childrenNamed,
  faultAt,
  parseXml,
  writable,
  writeXml,
  xmlLines,
  xmlText,
  type XmlDraft,
  type XmlElement,
} from '../../../../formats/xml.ts';
import { limits } from '../../../../model/limits.ts';
import { Refusal } from '../../../../model/refusal.ts';
import { encodeInSteps } from '../../../kernel/steps.ts';
import type { Route } from '../route.ts';
import { nameList, props, rows, type Props } from '../wire.ts';

const common = 'http://schemas.microsoft.com/HPCS2008R2/common';
const primitives = 'http://schemas.microsoft.com/2003/10/Serialization/';
const instance = 'http://www.w3.org/2001/XMLSchema-instance';

/** Job XML in a <string> is unwrapped on the head's own thread, which must not take long. */
const maxWrappedBytes = 4 * limits.restBytes;

function readProperty(element: XmlElement): Props[number] {
  const [[name], [value]] = [childrenNamed(element, 'Name'), childrenNamed(element, 'Value')];
  if (!name) throw faultAt(element, `<${element.name}> has no <Name>. Give it a <Name> and a <Value> element.`);
  return { Name: name.text.trim(), Value: value?.text ?? '' };
}

/** Gives what the JSON API takes for the same call. */
export function readBody(body: Buffer | undefined, { path }: Route): Props | string | undefined {
  const text = body ? xmlText(body) : '';
  if (text.trim() === '') return undefined;
  // Microsoft's reference sends job XML as it is, and its sample clients send it in a <string>.
  const isWrapped = /^\s*(<\?xml[^>]*>\s*)?<(\w+:)?string[\s>]/.test(text);
  if (path.toLowerCase() === '/jobs/jobfile' && !isWrapped) return text;
  if (text.length > maxWrappedBytes)
    throw new Refusal('invalid', `A <string> may have ${maxWrappedBytes / 2 ** 20} MB. Send the <Job> without it.`);
  const root = parseXml(text);
  if (root.name === 'string') return root.text;
  if (root.name === 'ArrayOfProperty') return root.children.map(readProperty);
  throw faultAt(root, `The body is an <ArrayOfProperty> or a <string>, and this one is <${root.name}>.`);
}

/** A task's output may hold characters that XML cannot. */
function textElement(name: string, value: string | number): XmlDraft {
  return { name, content: writable(String(value)) };
}

function propertyElements(list: Props): XmlDraft[] {
  return list.map(({ Name, Value }) => ({
    name: 'Property',
    content: [textElement('Name', Name), textElement('Value', Value)],
  }));
}

function* rowElements(list: { Properties: Props }[]): Generator<XmlDraft> {
  for (const { Properties } of list)
    yield { name: 'Object', content: [{ name: 'Properties', content: propertyElements(Properties) }] };
}

function documentOf(namespace: string, root: XmlDraft): string {
  return writeXml({ ...root, attributes: { xmlns: namespace } });
}

export function writeValue(value: string | number): string {
  return documentOf(primitives, textElement(typeof value === 'number' ? 'int' : 'string', value));
}

export async function writeReply(result: unknown, { reply }: Route): Promise<string | Buffer> {
  if (reply === props)
    return documentOf(common, { name: 'ArrayOfProperty', content: propertyElements(result as Props) });
  if (reply === rows) {
    const content = rowElements(result as { Properties: Props }[]);
    return encodeInSteps(xmlLines({ name: 'ArrayOfObject', attributes: { xmlns: common }, content }));
  }
  if (reply !== nameList) return writeValue(result as string | number);
  const content = (result as string[]).map((name) => textElement('string', name));
  return documentOf(`${primitives}Arrays`, { name: 'ArrayOfstring', content });
}

export function writeServiceFault(code: number, message: string): string {
  return writeXml({
    name: 'HpcWebServiceFault',
    attributes: { xmlns: common, 'xmlns:i': instance },
    content: [
      textElement('Code', code),
      textElement('Message', message),
      { name: 'Values', attributes: { 'i:nil': 'true' } },
    ],
  });
}
