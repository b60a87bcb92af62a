/** Input past one of these is refused at once. docs/limits.md lists them for users. */
export const limits = {
  requestBytes: 64 * 1024 * 1024,
  tasksPerJob: 200_000,
  subtasksPerTask: 1_000_000,
  commandLineLength: 32_000,
  pathLength: 4096,
  namesPerList: 10_000,
  variablesPerSet: 1000,
  variableLength: 32_000,
  stopMessageLength: 128,
  unitsPerJob: 1_000_000,
  coresPerNode: 4096,
  rowsPerPage: 100_000,
  outputReadBytes: 1024 * 1024,
  xmlBytes: 64 * 1024 * 1024,
  xmlDepth: 32,
  xmlElements: 2_000_000,
} as const;
