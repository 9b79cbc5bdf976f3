/* Ticket lock, four threads, counters that wrap at N (4..65536).
   spin -DN=65536 -a ticket.pml. */
#ifndef N
#define N 16
#endif
#if N < 4 || N > 65536
#error "N is 4..65536"
#endif
#define IDLE     0
#define WAITING  1
#define CRITICAL 2

/* Scalars, not arrays: Promela has no array of unsigned bit fields. */
unsigned next : 16;  unsigned serving : 16;
unsigned t0 : 16;  unsigned t1 : 16;  unsigned t2 : 16;  unsigned t3 : 16;
unsigned p0 : 2;   unsigned p1 : 2;   unsigned p2 : 2;   unsigned p3 : 2;

#define MUTEX ((p0 == CRITICAL) + (p1 == CRITICAL) + (p2 == CRITICAL) + (p3 == CRITICAL) <= 1)

#define THREAD(p, t) \
  :: d_step { p == IDLE -> t = next; next = (next + 1) % N; p = WAITING } \
  :: d_step { p == WAITING && t == serving -> p = CRITICAL } \
  :: d_step { p == CRITICAL -> serving = (serving + 1) % N; t = 0; p = IDLE }

active proctype ticket() {
end:
  do
  :: d_step { !MUTEX -> assert(false) }   /* never enabled: adds no edge */
  THREAD(p0, t0)
  THREAD(p1, t1)
  THREAD(p2, t2)
  THREAD(p3, t3)
  od
}
