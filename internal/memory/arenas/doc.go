// Package arenas, when imported, lets the program work under a tight `ulimit -v`.
//
// Where a C compiler is installed, go build links the C library, for the sake of
// package net. That library reserves 64 MB of addresses for each thread, and so
// takes all that a limit of 1 GB leaves. Only a variable that is set before the
// program starts prevents it. Under such a limit, the program therefore starts
// again with the variable set. The package imports little, so as to run early.
//
// That cannot help the first few threads, which the Go runtime starts before any
// package. Under some limits near 1 GB, one of them now and then finds no room for
// its stack. A build with CGO_ENABLED=0 has neither trouble.
package arenas
