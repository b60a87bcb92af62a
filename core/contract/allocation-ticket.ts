/** What the node managers of a Slurm allocation read from their standard input, as one line of JSON. */
export interface AllocationTicket {
  /** It admits each of the allocation's nodes once. */
  invitation: string;
  /** Follows Slurm's name for the machine, since one machine may be in several allocations. */
  nameSuffix: string;
  /** Offered where Slurm grants no amount of memory, because it does not schedule memory. */
  memoryMbPerCore: number;
  /** How long a node that holds no work waits for a head that has gone. */
  patienceMs: number;
}
