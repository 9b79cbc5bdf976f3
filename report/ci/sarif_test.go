package ci_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/ci"
)

type text struct{ Text string }

type location struct {
	Message          text
	PhysicalLocation struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine, StartColumn, EndLine, EndColumn int }
	}
}

type result struct {
	RuleID, Level       string
	RuleIndex           int
	Message             text
	Locations           []location
	PartialFingerprints struct {
		Own     string `json:"modelcheckFinding/v1"`
		GitHubs string `json:"primaryLocationLineHash"`
	}
	CodeFlows []struct {
		ThreadFlows []struct{ Locations []struct{ Location location } }
	}
}

// readSARIF returns the results, having checked what GitHub requires of them.
func readSARIF(t *testing.T, r *report.Report) []result {
	t.Helper()
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct {
					Rules []struct {
						ID                                      string
						ShortDescription, FullDescription, Help text
					}
				}
			}
			Results []result
		}
	}
	data := written(t, ci.SARIF, r)
	escapetest.CheckLog(t, data)
	if err := json.Unmarshal([]byte(data), &log); err != nil || log.Runs[0].Results == nil {
		t.Fatalf("no results in %s: %v", data, err)
	}
	for _, res := range log.Runs[0].Results {
		rule, place := log.Runs[0].Tool.Driver.Rules[res.RuleIndex], res.Locations[0].PhysicalLocation
		uri, err := url.Parse(place.ArtifactLocation.URI)
		if rule.ID != res.RuleID || rule.ShortDescription.Text == "" || rule.FullDescription.Text == "" || rule.Help.Text == "" ||
			err != nil || uri.Path == "" || uri.Scheme != "" || res.PartialFingerprints.Own == "" || res.PartialFingerprints.GitHubs != "" ||
			place.Region.StartLine < 1 || place.Region.StartColumn < 1 || place.Region.EndColumn <= place.Region.StartColumn {
			t.Errorf("incomplete: %+v of rule %+v", res, rule)
		}
	}
	return log.Runs[0].Results
}

func TestSARIFResults(t *testing.T) {
	bare := sample.Violated()
	bare.Origin = nil
	for want, r := range map[string]*report.Report{
		"":                   sample.Clean(),
		"error:no-stranger ": bare,
		"error:model-error error:no-stranger error:answered error:drains ": sample.Mixed(),
		"error:no-stranger error:refused-change note:accepted-weakening ":  sample.Gate(),
	} {
		got := ""
		for _, res := range readSARIF(t, r) {
			got += res.Level + ":" + res.RuleID + " "
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSARIFCarriesTheTrace(t *testing.T) {
	res := readSARIF(t, sample.Violated())[0]
	place, flow := res.Locations[0].PhysicalLocation, res.CodeFlows[0].ThreadFlows[0].Locations
	if place.ArtifactLocation.URI != "doors/front%20door.toml" || place.Region.StartLine != 5 || len(flow) != 3 {
		t.Fatalf("got %+v", res)
	}
	wantAll(t, flow[2].Location.Message.Text, "3. answer(yes)")

	flow = readSARIF(t, sample.Many(1, sample.Long(10_000, 1)))[0].CodeFlows[0].ThreadFlows[0].Locations
	if len(flow) > 1000 {
		t.Errorf("GitHub would hide some of %d steps", len(flow))
	}
	wantAll(t, flow[len(flow)/2].Location.Message.Text, "9,002 steps left out")
	wantAll(t, flow[len(flow)-1].Location.Message.Text, "10000. count")
}

func TestSARIFFingerprintFollowsALineThatMoves(t *testing.T) {
	moved := sample.Violated()
	moved.Origin.Sources[0].Text = "\n" + moved.Origin.Sources[0].Text
	moved.Violations()[0].Trace.Causes[1].Line++
	if a, b := readSARIF(t, sample.Violated())[0], readSARIF(t, moved)[0]; a.PartialFingerprints != b.PartialFingerprints {
		t.Errorf("%v became %v", a.PartialFingerprints, b.PartialFingerprints)
	}
}

func TestSARIFKeepsNamesLiteral(t *testing.T) {
	// A placeholder or a link would show as "!".
	read := strings.NewReplacer("{{", "{", "}}", "}", `\[`, "[", `\]`, "]", "{", "!", "[", "!")
	for _, name := range escapetest.Names() {
		wantAll(t, read.Replace(readSARIF(t, sample.Named(name))[0].Message.Text), ". "+escapetest.Shown(name)+"\n")
	}
}
