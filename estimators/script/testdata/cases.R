# This file begins with a byte order mark, as some editors write.
rm(list = ls(all.names = TRUE))
readBin <- function(...) stop("a script's names must not reach the worker")

told <- function(...) structure(function(t) dnorm(t), params = c(...))

fit <- function(x, case = "normal", noise, ...) {
  keys <- list(...)
  switch(case,
    normal = dnorm,
    pid = told(pid = Sys.getpid()),
    noisy = {
      cat("from the script\n")
      system("echo from a child")
      stopifnot(length(readLines("stdin")) == 0)
      function(t) { message(strrep("noise", 1e5)); dnorm(t) }
    },
    types = {
      want <- list(digits = "007", empty = "", h = 0.1, k = 3, lo = -Inf, off = FALSE, on = TRUE, rule = "\u00e9 50%", third = 1 / 3)
      stopifnot(identical(keys, want), identical(x, c(0.1, 2, -1, 0.5)), Sys.getenv("OMP_NUM_THREADS") == "1")
      dnorm
    },
    error = stop("my own w\u00f6rds"),
    scalar = function(t) mean(t),
    relative = function(t) dnorm(t) / sum(dnorm(t)),
    nothing = NULL,
    text = function(t) as.character(t),
    ragged = list(x = 1:3, y = 1:2),
    unsorted = data.frame(x = c(0, 2, 1), y = 1),
    nan = cbind(0:2, c(0, NA, 0)),
    point = list(x = 1, y = 1),
    late = function(t) if (any(t > 50)) stop("too far") else dnorm(t),
    global = { centre <<- keys$centre; function(t) dnorm(t, centre) },
    random = told(runif = runif(1), sample = sample(1e9, 1)),
    noise = if (is.null(noise)) dnorm else told(sd = noise$sd, f = noise$density(0:1)[2]),
    crash = quit(status = 7),
    hang = Sys.sleep(1000))
}
