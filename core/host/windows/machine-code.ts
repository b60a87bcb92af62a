/** x64 code for a program that is nothing but a list of calls, in Windows' calling convention. */

type Argument =
  | number
  /** What the call before returned. */
  | 'result'
  | { addressOf: string }
  | { contentOf: string };

export type Call = [name: string, ...values: Argument[]];

/** Keeps the stack aligned to 16 bytes, with room for 15 arguments. */
const frameBytes = 120;

/** Windows takes the first four arguments in these, and the rest on the stack. */
const moveFromRax = [
  [0x48, 0x89, 0xc1], // mov rcx, rax
  [0x48, 0x89, 0xc2], // mov rdx, rax
  [0x49, 0x89, 0xc0], // mov r8, rax
  [0x49, 0x89, 0xc1], // mov r9, rax
];

function int32(value: number): number[] {
  return [0, 8, 16, 24].map((shift) => (value >> shift) & 0xff);
}

/** `distanceTo` tells how far after the start of the code a variable, or a function's imported address, lies. */
export function machineCode(calls: Call[], distanceTo: (name: string) => number): Buffer {
  const code = [0x48, 0x83, 0xec, frameBytes]; // sub rsp, frameBytes
  const refer = (opcode: number[], name: string): void => {
    code.push(...opcode, ...int32(distanceTo(name) - (code.length + opcode.length + 4)));
  };
  for (const [name, ...values] of calls) {
    values.forEach((value, place) => {
      if (value === 'result')
        code.push(0x48, 0x89, 0xd8); // mov rax, rbx
      else if (typeof value === 'number')
        code.push(0x48, 0xc7, 0xc0, ...int32(value)); // mov rax, value
      else if ('addressOf' in value)
        refer([0x48, 0x8d, 0x05], value.addressOf); // lea rax, [variable]
      else refer([0x48, 0x8b, 0x05], value.contentOf); // mov rax, [variable]
      code.push(...(moveFromRax[place] ?? [0x48, 0x89, 0x44, 0x24, 8 * place])); // mov [rsp + 8 * place], rax
    });
    refer([0xff, 0x15], name); // call [function]
    code.push(0x48, 0x89, 0xc3); // mov rbx, rax
  }
  return Buffer.from(code);
}
