-- Two-phase commit, N resource managers.
const N: 3;

type
  Manager: 0 .. N - 1;

var
  rm: array [Manager] of enum { Working, Prepared, Committed, Aborted };
  tm: enum { TmInit, TmCommitted, TmAborted };
  tmPrepared, msgPrepared: array [Manager] of boolean;
  msgCommit, msgAbort: boolean;

startstate begin
  for i: Manager do
    rm[i] := Working; tmPrepared[i] := false; msgPrepared[i] := false;
  end;
  tm := TmInit; msgCommit := false; msgAbort := false;
end;

rule "TmCommit" tm = TmInit & forall i: Manager do tmPrepared[i] end ==>
begin tm := TmCommitted; msgCommit := true; end;

rule "TmAbort" tm = TmInit ==>
begin tm := TmAborted; msgAbort := true; end;

ruleset i: Manager do
  rule "TmSeePrepared" tm = TmInit & msgPrepared[i] ==>
  begin tmPrepared[i] := true; end;

  rule "RmPrepare" rm[i] = Working ==>
  begin rm[i] := Prepared; msgPrepared[i] := true; end;

  rule "RmGiveUp" rm[i] = Working ==>
  begin rm[i] := Aborted; end;

  rule "RmSeeCommit" msgCommit ==>
  begin rm[i] := Committed; end;

  rule "RmSeeAbort" msgAbort ==>
  begin rm[i] := Aborted; end;
end;

invariant "Consistent"
  !(exists i: Manager do rm[i] = Committed end & exists i: Manager do rm[i] = Aborted end);
