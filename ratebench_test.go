package ratebench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestExampleProgram(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "own.exe")
	if out, err := exec.Command("go", "build", "-o", program, "./examples/own-estimator").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	run := exec.Command(program, "run", "--strict", "--formats", "csv")
	run.Dir = dir
	if out, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	claims, err := os.ReadFile(filepath.Join(dir, "results", "polygon", "claims.csv"))
	if err != nil || !strings.Contains(string(claims), "polygon on normal: l1 has rate n^-2/5,supported") {
		t.Errorf("%v\n%s", err, claims)
	}
}
