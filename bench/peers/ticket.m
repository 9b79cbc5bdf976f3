-- Ticket lock, four threads, counters that wrap at N (at least 4).
const N: 16;

type
  Thread: 0 .. 3;
  Number: 0 .. N - 1;

var
  next, serving: Number;
  ticket: array [Thread] of Number;
  pc: array [Thread] of enum { Idle, Waiting, Critical };

startstate begin
  next := 0; serving := 0;
  for i: Thread do ticket[i] := 0; pc[i] := Idle; end;
end;

ruleset i: Thread do
  rule "Draw" pc[i] = Idle ==>
  begin ticket[i] := next; next := (next + 1) % N; pc[i] := Waiting; end;

  rule "Enter" pc[i] = Waiting & ticket[i] = serving ==>
  begin pc[i] := Critical; end;

  rule "Leave" pc[i] = Critical ==>
  begin serving := (serving + 1) % N; ticket[i] := 0; pc[i] := Idle; end;
end;

invariant "Mutex"
  forall i: Thread do
    pc[i] != Critical | forall j: Thread do j = i | pc[j] != Critical end
  end;
