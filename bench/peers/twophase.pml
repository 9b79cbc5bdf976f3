/* Two-phase commit, N resource managers (1..12).  spin -DN=9 -a twophase.pml
   Per-manager facts are N-bit sets, because Spin
   spends a whole byte on each element of a bit array. */
#ifndef N
#define N 3
#endif
#if N > 12
#error "N is at most 12"
#endif
#define B(i) (1 << i)
#define ALL  ((1 << N) - 1)
#define TM_INIT      0
#define TM_COMMITTED 1
#define TM_ABORTED   2

/* A manager is in at most one of these three sets; in none, it is working. */
unsigned prepared    : N;
unsigned committed   : N;
unsigned aborted     : N;
unsigned tm          : 2;
bit      msgCommit, msgAbort;
unsigned tmPrepared  : N;
unsigned msgPrepared : N;

#define WORKING(i) (!((prepared | committed | aborted) & B(i)))
#define CONSISTENT (committed == 0 || aborted == 0)

#define MANAGER(i) \
  :: d_step { tm == TM_INIT && (msgPrepared & B(i)) -> tmPrepared = tmPrepared | B(i) } \
  :: d_step { WORKING(i) -> prepared = prepared | B(i); msgPrepared = msgPrepared | B(i) } \
  :: d_step { WORKING(i) -> aborted = aborted | B(i) } \
  :: d_step { msgCommit -> committed = committed | B(i); \
              prepared = prepared & ~B(i); aborted = aborted & ~B(i) } \
  :: d_step { msgAbort -> aborted = aborted | B(i); \
              prepared = prepared & ~B(i); committed = committed & ~B(i) }

active proctype twophase() {
end:
  do
  :: d_step { !CONSISTENT -> assert(false) }   /* never enabled: adds no edge */
  :: d_step { tm == TM_INIT && tmPrepared == ALL -> tm = TM_COMMITTED; msgCommit = 1 }
  :: d_step { tm == TM_INIT -> tm = TM_ABORTED; msgAbort = 1 }
  MANAGER(0)
#if N > 1
  MANAGER(1)
#endif
#if N > 2
  MANAGER(2)
#endif
#if N > 3
  MANAGER(3)
#endif
#if N > 4
  MANAGER(4)
#endif
#if N > 5
  MANAGER(5)
#endif
#if N > 6
  MANAGER(6)
#endif
#if N > 7
  MANAGER(7)
#endif
#if N > 8
  MANAGER(8)
#endif
#if N > 9
  MANAGER(9)
#endif
#if N > 10
  MANAGER(10)
#endif
#if N > 11
  MANAGER(11)
#endif
  od
}
