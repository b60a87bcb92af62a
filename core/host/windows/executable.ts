/** Writes a 64-bit console program, as Microsoft's "PE Format" lays it out. */
import { machineCode, type Call } from './machine-code.ts';

/** A variable's first content, or the number of zero bytes that it starts as. */
export type Variables = Record<string, Buffer | number>;

type Field = [offset: number, bytes: 2 | 4 | 6, value: number];

const page = 0x1000;
const sector = 0x200;
const codeAddress = page;
const dataAddress = 2 * page;

function roundUp(value: number, unit: number): number {
  return Math.ceil(value / unit) * unit;
}

function record(length: number, fields: Field[], text = ''): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.write(text);
  for (const [offset, size, value] of fields) bytes.writeUIntLE(value, offset, size);
  return bytes;
}

function padded(bytes: Buffer, unit: number): Buffer {
  return Buffer.concat([bytes], roundUp(bytes.length, unit));
}

/** The variables and the tables by which Windows finds the functions. What starts as zeros is not in the file. */
class DataSection {
  readonly addresses = new Map<string, number>();
  readonly importTable: number;
  bytes: Buffer = Buffer.alloc(0);
  size: number;

  constructor(functions: string[], variables: Variables) {
    const names = functions.map((name) => this.#add(Buffer.from(`\0\0${name}\0`)));
    const list = Buffer.concat([...names, 0].map((address) => record(8, [[0, 4, address]])));
    // Windows overwrites the second copy with the functions' addresses.
    const [lookUps, slots] = [this.#add(list), this.#add(list)];
    functions.forEach((name, place) => this.addresses.set(name, slots + 8 * place));
    const library = this.#add(Buffer.from('KERNEL32.dll\0'));
    this.importTable = this.#add(record(40, [[0, 4, lookUps], [12, 4, library], [16, 4, slots]])); // prettier-ignore
    for (const [name, content] of Object.entries(variables))
      if (typeof content !== 'number') this.addresses.set(name, this.#add(content));
    this.size = this.bytes.length;
    for (const [name, size] of Object.entries(variables)) {
      if (typeof size !== 'number') continue;
      this.addresses.set(name, dataAddress + this.size);
      this.size += roundUp(size, 8);
    }
  }

  #add(content: Buffer): number {
    const address = dataAddress + this.bytes.length;
    this.bytes = padded(Buffer.concat([this.bytes, content]), 8);
    return address;
  }
}

function sectionHeader(name: string, address: number, size: number, at: number, stored: Buffer, flags: number): Buffer {
  return record(40, [[8, 4, size], [12, 4, address], [16, 4, stored.length], [20, 4, at], [36, 4, flags]], name); // prettier-ignore
}

/** A program that makes these calls to kernel32.dll, in order. The last must end the process. */
export function executable(calls: Call[], variables: Variables): Buffer {
  const section = new DataSection([...new Set(calls.map(([name]) => name))], variables);
  const distanceTo = (name: string): number => section.addresses.get(name)! - codeAddress;
  const code = padded(machineCode(calls, distanceTo), sector);
  const data = padded(section.bytes, sector);
  const fileHeader: Field[] = [
    [4, 2, 0x8664], // x64
    [6, 2, 2], // sections
    [20, 2, 240], // size of the optional header
    [22, 2, 0x22], // executable, large addresses
  ];
  const optionalHeader: Field[] = [
    [0, 2, 0x20b], // PE32+
    [4, 4, code.length],
    [8, 4, data.length],
    [16, 4, codeAddress], // entry point
    [20, 4, codeAddress],
    [24, 6, 0x1_4000_0000], // image base
    [32, 4, page],
    [36, 4, sector],
    [40, 2, 6], // Windows 6.0 or later
    [48, 2, 6],
    [56, 4, dataAddress + roundUp(section.size, page)], // size of the image
    [60, 4, sector], // size of the headers
    [68, 2, 3], // console subsystem
    [70, 2, 0x8160], // loads anywhere, no code in data, fit for terminal servers
    [72, 4, 0x10_0000], // stack and heap, reserved and committed
    [80, 4, page],
    [88, 4, 0x10_0000],
    [96, 4, page],
    [108, 4, 16], // data directories
    [120, 4, section.importTable],
    [124, 4, 40],
  ];
  const headers = Buffer.concat([
    record(64, [[60, 4, 64]], 'MZ'),
    record(24, fileHeader, 'PE'),
    record(240, optionalHeader),
    sectionHeader('.text', codeAddress, code.length, sector, code, 0x6000_0020), // code: read, execute
    sectionHeader('.data', dataAddress, section.size, sector + code.length, data, 0xc000_0040), // data: read, write
  ]);
  return Buffer.concat([padded(headers, sector), code, data]);
}
