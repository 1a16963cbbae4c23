// Package script runs estimators that are written in R or Python.
//
// The file defines fit(x, ...), which gets the sample and returns a vectorised
// density function or a grid x, y. This is a whole estimator in R:
//
//	fit <- function(x) density(x)
//
// docs/scenarios.md says what fit gets and may return.
//
// # Processes
//
// Each worker has one interpreter for each file, which lives for many fits and
// serves all the keys given to that file. It runs in the working directory.
// Python's import looks beside the script first, and R's source looks there if the
// working directory lacks the file.
//
// The time limit covers fit and all evaluations of its estimate. Loading the file
// may take as long, and 30 s in any case. An interpreter that crashes or runs out
// of time is replaced. One that is killed from outside, as for want of memory,
// counts as having run out of time. The stored time of a fit leaves out the
// interpreter's start, and a density function's evaluations count as the metric's
// time, but for five trial points. Those show whether a value depends on the other
// points that were asked for, which fails the fit.
//
// The exchange uses two extra pipes, or on Windows a connection on 127.0.0.1 with a
// random token, so nothing that a script prints can corrupt it. Standard input is
// empty.
//
// On Unix the executable starts itself again as each interpreter's supervisor. So
// interpreters end with the program, even after kill -9, and so does all that they
// started. On macOS a child that leaves its process group escapes.
//
// # Provenance
//
// A run records each script's interpreter, its packages' versions, and a hash of
// all the code that it loaded: the file, what it imports or sources (even within a
// single fit), and installed packages. The user's own Python modules are compiled
// from source each time, since cached bytecode can miss a quick edit.
package script
