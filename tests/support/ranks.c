/* Each rank notes its process and its node's folder, waits for the file named by its argument, and joins a sum. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **words) {
  int rank, size, sum;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  FILE *notes = fopen("ranks", "a");
  fprintf(notes, "%d %s\n", getpid(), getenv("CCP_DATA"));
  fclose(notes);
  while (count > 1 && access(words[1], F_OK) != 0) usleep(20000);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks sum to %d\n", size, sum);
  return MPI_Finalize();
}
