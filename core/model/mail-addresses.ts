/** The plain addresses in a list. Whatever else it holds is dropped, so none of it can reach a header. */
export function addressesIn(list: string): string[] {
  return list.split(/[\s,;<>]+/).filter((word) => /^[^@"():\\[\]]+@[\p{L}\p{N}.-]+$/u.test(word));
}

/** A name may stand before an address, and may be quoted. */
export function addressListFault(list: string): string | undefined {
  const entries = list.replaceAll(/"[^"]*"/g, '').split(/[,;]/);
  const wrong = entries.find((entry) => entry.trim() !== '' && addressesIn(entry).length === 0);
  return wrong && `holds "${wrong.trim()}", which is no address. Write NAME@DOMAIN, with commas between several`;
}
