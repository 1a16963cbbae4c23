package tuning

// Shuffled lets the tests form the same folds.
var Shuffled = shuffled
