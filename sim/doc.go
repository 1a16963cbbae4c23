// Package sim is the vocabulary of a Monte Carlo study of density estimators.
//
// A [Scenario] crosses known laws ([Truth]) with estimators, metrics and
// sample sizes, and states what should come out ([Claim]). Each [Sample] is
// drawn from a [Stream] that depends on its [Key] alone, so results do not
// depend on workers, on order or on the other estimators.
//
// Interfaces are tiny and work on batches. Extra abilities are optional
// interfaces that open faster or more exact paths, as io.WriterTo does.
package sim
