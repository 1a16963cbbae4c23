package tuning

// Shuffle lets the tests form the same folds.
var Shuffle = shuffle
