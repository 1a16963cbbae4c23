package script

import (
	"cmp"
	_ "embed" // for the workers
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// A language says how to run the other side of the exchange.
type language struct {
	key, title, extension string
	variable              string   // of the environment, which names the interpreter
	programs              []string // to look for otherwise
	options               []string
	worker                string
	vectorise             string // how to mend a function of one point
}

var (
	//go:embed worker.R
	rWorker string
	//go:embed worker.py
	pythonWorker string

	rLanguage = &language{
		key: "r", title: "R", extension: ".R", variable: "RATEBENCH_R",
		programs: []string{"Rscript"}, worker: rWorker, vectorise: "Vectorize",
	}
	pythonLanguage = &language{
		key: "python", title: "Python", extension: ".py", variable: "RATEBENCH_PYTHON",
		programs: []string{"python3", "python"}, options: []string{"-u", "-B"}, worker: pythonWorker, vectorise: "numpy.vectorize",
	}
)

// find returns the path of the interpreter: the chosen one, or else the usual.
func (l *language) find(chosen string) (string, error) {
	programs := l.programs
	if chosen = cmp.Or(chosen, os.Getenv(l.variable)); chosen != "" {
		programs = []string{chosen}
	} else if runtime.GOOS == "windows" && l == pythonLanguage {
		programs = []string{"python", "py"} // python3 is often a stub that opens the Store
	}
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err != nil {
			continue
		}
		// R itself takes no file to run, and Rscript lies beside it.
		if dir, name := filepath.Split(path); l == rLanguage && (name == "R" || name == "R.exe") {
			return l.find(filepath.Join(dir, "Rscript"))
		}
		return path, nil
	}
	return "", fmt.Errorf("cannot find the program %s; install %s, or give its path in %s or as interpreter=", programs[0], l.title, l.variable)
}

// environment returns that of an interpreter whose temporary files go in dir.
func environment(dir string) []string {
	// Later entries win. There is a process for each core, so each gets one thread.
	env := []string{"PYTHONHASHSEED=0", "PYTHONIOENCODING=utf-8", "MPLBACKEND=Agg"}
	threads := cmp.Or(os.Getenv("RATEBENCH_THREADS"), "1")
	env = append(append(env, os.Environ()...), "TMPDIR="+dir, "TMP="+dir, "TEMP="+dir)
	for _, name := range []string{
		"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
		"NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS", "RCPP_PARALLEL_NUM_THREADS",
	} {
		env = append(env, name+"="+threads)
	}
	return env
}
