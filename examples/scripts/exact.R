# The Gaussian kernel estimate, summed exactly and returned as a function. It
# is the same estimator as kde:h=silverman, or as kde:h=0.3 when given h=0.3.
fit <- function(x, h = bw.nrd0(x)) {
  estimate <- function(t) colMeans(dnorm(outer(x, t, "-"), sd = h))
  structure(estimate, params = c(h = h))
}
