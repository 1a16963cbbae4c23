# R's own kernel estimate. Any key goes to density():
#
#   bench run --truth mw10 --estimator r:file=examples/scripts/density.R,bw=SJ --estimator kde
fit <- function(x, ...) density(x, ...)
