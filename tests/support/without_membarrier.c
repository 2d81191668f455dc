/* Runs a command, and all that it starts, with membarrier refused, as some
 * sandboxes do. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/membarrier.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char** argv) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  if (argc < 2) {
    fputs("usage: without_membarrier COMMAND [ARGUMENT...]\n", stderr);
    return EXIT_FAILURE;
  }
  if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
      prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) != 0) {
    perror("without_membarrier: installing the seccomp filter");
    return EXIT_FAILURE;
  }
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0) != -1) {
    fputs("without_membarrier: the filter let membarrier through\n", stderr);
    return EXIT_FAILURE;
  }
  execvp(argv[1], argv + 1);
  perror(argv[1]);
  return EXIT_FAILURE;
}
