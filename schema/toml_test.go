package schema_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/policy"
)

const machineSchema = "machine.schema.json"

var update = flag.Bool("update", false, "write the schemas of TOML files again")

func TestSchemasAreCurrent(t *testing.T) {
	for file, schema := range map[string]node{policySchema: describePolicy(policy.Vocabulary()), machineSchema: describeMachine()} {
		var want bytes.Buffer
		if err := jsonfile.Write(&want, schema); err != nil {
			t.Fatal(err)
		}
		if *update {
			if err := os.WriteFile(file, want.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		got, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if strings.ReplaceAll(string(got), "\r\n", "\n") != want.String() {
			t.Error(file + " is behind the language; run: go test ./schema -run Current -update")
		}
	}
}

// validator returns a function that gives a schema's complaints about a TOML text.
func validator(t *testing.T, file string) func(text string) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		t.Helper()
		document := map[string]any{}
		if err := toml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		data, err := json.Marshal(document)
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(parseJSON(t, string(data)))
	}
}
