/* German's directory protocol, N clients (1..7), one cache line, one data bit.
   spin -DN=5 -a german.pml.
   Per-client facts are N-bit sets; data that means nothing is held at 0. */
#ifndef N
#define N 2
#endif
#if N > 7
#error "N is at most 7"
#endif
#define B(i)      (1 << i)
#define HAS(s, i) (s & B(i))
#define GET(s, i) ((s >> i) & 1)
#define ADD(s, i) s = s | B(i)
#define DEL(s, i) s = s & ~B(i)
#define PUT(s, i, v) s = (s & ~B(i)) | ((v) << i)
#define NONE  0
#define REQ_S 1
#define REQ_E 2

unsigned shared : N;  unsigned excl : N;  unsigned cacheData : N;  /* caches; in neither set = invalid */
unsigned reqS : N;    unsigned reqE : N;                           /* client -> home requests */
unsigned inv : N;     unsigned gntS : N;  unsigned gntE : N;       /* home -> client */
unsigned downData : N;
unsigned ack : N;     unsigned ackData : N;                        /* client -> home acks */
unsigned sharers : N; unsigned toInv : N;                          /* directory */
unsigned cmd : 2;     unsigned cur : 3;
bit exGranted, mem, latest;

#define REQ_FREE(i)  !((reqS | reqE) & B(i))
#define DOWN_FREE(i) !((inv | gntS | gntE) & B(i))
#define COHERENT \
  ((excl == 0 || (shared == 0 && (excl & (excl - 1)) == 0)) \
   && (exGranted || mem == latest) \
   && (cacheData & (shared | excl)) == latest * (shared | excl))

#define CLIENT(i) \
  :: d_step { REQ_FREE(i) && !((shared | excl) & B(i)) -> ADD(reqS, i) } \
  :: d_step { REQ_FREE(i) && !HAS(excl, i) -> ADD(reqE, i) } \
  :: d_step { cmd == NONE && HAS(reqS, i) -> cmd = REQ_S; cur = i; DEL(reqS, i); toInv = sharers } \
  :: d_step { cmd == NONE && HAS(reqE, i) -> cmd = REQ_E; cur = i; DEL(reqE, i); toInv = sharers } \
  :: d_step { HAS(toInv, i) && DOWN_FREE(i) && (cmd == REQ_E || (cmd == REQ_S && exGranted)) -> \
              ADD(inv, i); DEL(toInv, i) } \
  :: d_step { HAS(inv, i) && !HAS(ack, i) -> DEL(inv, i); ADD(ack, i); \
              ackData = ackData | (cacheData & excl & B(i)); \
              DEL(shared, i); DEL(excl, i); DEL(cacheData, i) } \
  :: d_step { HAS(ack, i) && cmd != NONE -> DEL(ack, i); DEL(sharers, i); \
              mem = (exGranted -> GET(ackData, i) : mem); exGranted = 0; DEL(ackData, i) } \
  :: d_step { cmd == REQ_S && cur == i && DOWN_FREE(i) && !exGranted -> \
              ADD(gntS, i); PUT(downData, i, mem); ADD(sharers, i); cmd = NONE; cur = 0 } \
  :: d_step { cmd == REQ_E && cur == i && DOWN_FREE(i) && !exGranted && sharers == 0 -> \
              ADD(gntE, i); PUT(downData, i, mem); ADD(sharers, i); exGranted = 1; cmd = NONE; cur = 0 } \
  :: d_step { HAS(gntS, i) -> ADD(shared, i); DEL(excl, i); \
              PUT(cacheData, i, GET(downData, i)); DEL(gntS, i); DEL(downData, i) } \
  :: d_step { HAS(gntE, i) -> ADD(excl, i); DEL(shared, i); \
              PUT(cacheData, i, GET(downData, i)); DEL(gntE, i); DEL(downData, i) } \
  :: d_step { HAS(excl, i) -> DEL(cacheData, i); latest = 0 } \
  :: d_step { HAS(excl, i) -> ADD(cacheData, i); latest = 1 }

active proctype german() {
end:
  do
  :: d_step { !COHERENT -> assert(false) }   /* never enabled: adds no edge */
  CLIENT(0)
#if N > 1
  CLIENT(1)
#endif
#if N > 2
  CLIENT(2)
#endif
#if N > 3
  CLIENT(3)
#endif
#if N > 4
  CLIENT(4)
#endif
#if N > 5
  CLIENT(5)
#endif
#if N > 6
  CLIENT(6)
#endif
  od
}
