-- German's directory protocol, N clients, one cache line, one data bit.
-- Data that means nothing is held at 0.
const N: 2;

type
  Client: 0 .. N - 1;
  Bit: 0 .. 1;
  Request: enum { NoReq, ReqS, ReqE };

var
  cache: array [Client] of enum { Invalid, Shared, Exclusive };
  req: array [Client] of Request;
  down: array [Client] of enum { NoMsg, Inv, GntS, GntE };
  ack, sharer, toInv: array [Client] of boolean;
  cacheData, downData, ackData: array [Client] of Bit;
  cmd: Request;
  cur: Client;
  exGranted: boolean;
  mem, latest: Bit;

startstate begin
  for i: Client do
    cache[i] := Invalid; req[i] := NoReq; down[i] := NoMsg;
    ack[i] := false; sharer[i] := false; toInv[i] := false;
    cacheData[i] := 0; downData[i] := 0; ackData[i] := 0;
  end;
  cmd := NoReq; cur := 0; exGranted := false; mem := 0; latest := 0;
end;

ruleset i: Client do
  rule "AskShared" req[i] = NoReq & cache[i] = Invalid ==>
  begin req[i] := ReqS; end;

  rule "AskExclusive" req[i] = NoReq & cache[i] != Exclusive ==>
  begin req[i] := ReqE; end;

  -- README's AcceptShared and AcceptExclusive; at most one is enabled per client
  rule "Accept" cmd = NoReq & req[i] != NoReq ==>
  begin cmd := req[i]; cur := i; req[i] := NoReq; toInv := sharer; end;

  rule "Invalidate" toInv[i] & down[i] = NoMsg & (cmd = ReqE | (cmd = ReqS & exGranted)) ==>
  begin down[i] := Inv; toInv[i] := false; end;

  rule "Acknowledge" down[i] = Inv & !ack[i] ==>
  begin
    down[i] := NoMsg; ack[i] := true;
    if cache[i] = Exclusive then ackData[i] := cacheData[i]; end;
    cache[i] := Invalid; cacheData[i] := 0;
  end;

  rule "CollectAck" ack[i] & cmd != NoReq ==>
  begin
    ack[i] := false; sharer[i] := false;
    if exGranted then mem := ackData[i]; exGranted := false; end;
    ackData[i] := 0;
  end;

  rule "GrantShared" cur = i & cmd = ReqS & down[i] = NoMsg & !exGranted ==>
  begin down[i] := GntS; downData[i] := mem; sharer[i] := true; cmd := NoReq; cur := 0; end;

  rule "GrantExclusive"
    cur = i & cmd = ReqE & down[i] = NoMsg & !exGranted & forall j: Client do !sharer[j] end ==>
  begin
    down[i] := GntE; downData[i] := mem; sharer[i] := true; exGranted := true;
    cmd := NoReq; cur := 0;
  end;

  rule "TakeShared" down[i] = GntS ==>
  begin cache[i] := Shared; cacheData[i] := downData[i]; down[i] := NoMsg; downData[i] := 0; end;

  rule "TakeExclusive" down[i] = GntE ==>
  begin cache[i] := Exclusive; cacheData[i] := downData[i]; down[i] := NoMsg; downData[i] := 0; end;

  ruleset d: Bit do
    rule "Write" cache[i] = Exclusive ==>
    begin cacheData[i] := d; latest := d; end;
  end;
end;

invariant "Coherent"
  (exGranted | mem = latest)
  & forall i: Client do
      cache[i] = Invalid
      | (cacheData[i] = latest
         & (cache[i] = Shared | forall j: Client do j = i | cache[j] = Invalid end))
    end;
