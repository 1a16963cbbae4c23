// Bench runs Monte Carlo studies of density estimators. Try `bench --help`.
package main

import "github.com/ratebench/ratebench"

func main() { ratebench.Main() }
