# Loads a script, then fits and evaluates on request. wire.go describes the
# messages. Nothing here is in the global environment, which is the script's.
worker <- function() {
  rm("worker", envir = globalenv())
  FIT <- 1; VALUES <- 3; READY <- 4; FUNCTION <- 5; GRID <- 6; ERROR <- 7; LOADED <- 8; NOISE <- 9
  script <- Sys.getenv("RATEBENCH_SCRIPT")
  address <- strsplit(Sys.getenv("RATEBENCH_CHANNEL"), " ")[[1]]
  Sys.unsetenv(c("RATEBENCH_SCRIPT", "RATEBENCH_CHANNEL"))
  options(warn = 1)

  if (address[1] == "pipes") {
    requests <- file("/dev/fd/3", "rb", raw = TRUE)
    replies <- file("/dev/fd/4", "wb", raw = TRUE)
  } else {
    plain <- options(socketOptions = "no-delay")
    requests <- replies <- socketConnection("127.0.0.1", as.integer(address[1]),
                                            blocking = TRUE, open = "r+b", timeout = 2e6)
    options(plain)
    writeBin(charToRaw(address[2]), replies)
  }

  send <- function(kind, numbers = NULL, fields = NULL) {
    text <- if (length(fields)) charToRaw(paste0(enc2utf8(fields), "\x1f", collapse = ""))
    writeBin(c(kind, length(numbers), length(text), numbers), replies, endian = "little")
    if (length(text)) writeBin(text, replies)
    flush(replies)
  }
  read <- function(count) readBin(requests, "double", count, endian = "little")

  # Files are noted as they are opened, and packages after the fact.
  opened <- character()
  namespaces <- character()
  note <- function(path) {
    if (is.character(path) && length(path) == 1 && !(path %in% opened) && file.exists(path)) {
      opened <<- c(opened, path)
      news <<- c(news, "file", normalizePath(path, "/"), "")
    }
  }
  news <- c("interpreter", "R", as.character(getRversion()))
  report <- function() {
    for (name in setdiff(loadedNamespaces(), c(namespaces, "base"))) {
      version <- getNamespaceVersion(name)[[1]]
      news <<- c(news, "package", name, version)
      if (version != getRversion()) news <<- c(news, "directory", getNamespaceInfo(name, "path"), "")
    }
    namespaces <<- loadedNamespaces()
    if (length(news)) send(LOADED, fields = news)
    news <<- NULL
  }
  reply <- function(kind, numbers = NULL, fields = NULL) {
    force(numbers)
    if (length(news) || length(loadedNamespaces()) != length(namespaces)) report()
    send(kind, numbers, fields)
  }
  before <- function(name, code) {
    f <- get(name, baseenv())
    body(f) <- call("{", code, body(f))
    unlockBinding(name, baseenv())
    assign(name, f, baseenv())
    lockBinding(name, baseenv())
  }
  # A file that is not in the working directory is sought beside the script.
  sourced <- function(path) {
    if (is.character(path) && length(path) == 1 && !file.exists(path)) {
      beside <- file.path(dirname(script), path)
      if (file.exists(beside)) path <- beside
    }
    note(path)
    path
  }
  parsed <- function(path) if (isTRUE(grepl("[.](r|cpp)$", path, ignore.case = TRUE))) note(path)
  linked <- function(path) if (!grepl("/(libs|modules)/", path)) note(path)
  before("source", bquote(if (!missing(file)) file <- .(sourced)(file)))
  before("sys.source", bquote(file <- .(sourced)(file)))
  before("file", bquote(.(parsed)(description)))
  before("dyn.load", bquote(.(linked)(x)))

  fail <- function(...) stop(..., call. = FALSE)
  describe <- function(error) {
    call <- conditionCall(error)
    name <- if (is.call(call) && is.name(call[[1]])) as.character(call[[1]])
    text <- paste(conditionMessage(error), collapse = " ")
    if (length(name) && !(name %in% c("eval", "parse", "doTryCatch", "if"))) paste0("in ", name, "(): ", text) else text
  }

  load <- function() {
    set.seed(1)
    text <- readBin(script, "raw", file.size(script))
    if (identical(text[1:3], as.raw(c(0xef, 0xbb, 0xbf)))) text <- text[-(1:3)] # a byte order mark
    lines <- readLines(bytes <- rawConnection(text), warn = FALSE, encoding = "UTF-8")
    close(bytes)
    code <- parse(text = lines, srcfile = basename(script), keep.source = FALSE, encoding = "UTF-8")
    for (expression in code) eval(expression, globalenv())
    fit <- get0("fit", globalenv(), mode = "function", inherits = FALSE)
    if (is.null(fit)) fail(basename(script), " defines no function fit(x, ...)")
    keys <- names(formals(args(fit)))
    if (!length(keys)) fail("fit must take the sample as its first argument")
    takes_noise <<- "noise" %in% keys[-1]
    # Compiled once, the functions that it returns need no compiling for each fit.
    user$fit <- tryCatch(compiler::cmpfun(fit, list(suppressAll = TRUE)), error = function(e) fit)
    roles <- ifelse(keys == "...", "open", c("sample", rep("named", length(keys) - 1)))
    reply(READY, fields = c(rbind(roles, keys)))
  }
  user <- new.env(parent = globalenv()) # where fit is called
  takes_noise <- FALSE

  noise_density <- function(z) {
    send(NOISE, as.double(z))
    z[] <- read(read(3)[2])
    z
  }

  # Returns the call of fit. Its arguments seldom change.
  last_text <- NULL
  last_call <- NULL
  call_with <- function(text) {
    if (identical(text, last_text)) return(last_call)
    fields <- strsplit(rawToChar(text), "\x1f", fixed = TRUE, useBytes = TRUE)[[1]]
    Encoding(fields) <- "UTF-8"
    arguments <- list()
    noise <- NULL
    for (i in 3 * seq_len(length(fields) / 3)) {
      key <- fields[i - 2]
      value <- switch(fields[i - 1], text = fields[i], boolean = fields[i] == "true", as.double(fields[i]))
      if (startsWith(key, "$")) noise <- c(noise, `names<-`(list(value), substring(key, 2))) else arguments[[key]] <- value
    }
    if (!is.null(noise)) noise$density <- noise_density
    user$noise <- noise
    if (takes_noise) arguments$noise <- quote(noise)
    last_text <<- text
    last_call <<- as.call(c(quote(fit), quote(x), arguments))
  }

  density <- NULL # the latest function
  evaluate <- function(x) {
    y <- density(x)
    if (!is.numeric(y) && !(is.logical(y) && all(is.na(y)))) fail("the density function returned a ", class(y)[1], ", not numbers")
    if (length(y) != length(x)) {
      fail("the density function returned ", length(y), " values for ", length(x), " points; it must be vectorised (see Vectorize)")
    }
    as.double(y)
  }

  parameters_of <- function(estimate) {
    given <- if (is.list(estimate)) estimate[["params"]] else attr(estimate, "params")
    if (is.null(given) && inherits(estimate, "density")) given <- c(h = estimate[["bw"]][[1]])
    given <- unlist(given)
    if (is.numeric(given) && !is.null(names(given))) given
  }

  fit <- function(count, length) {
    head <- read(4)
    user$x <- read(count - 4)
    call <- call_with(if (length) readBin(requests, "raw", length) else raw())
    density <<- NULL
    set.seed(head[1])
    estimate <- eval(call, user)
    parameters <- parameters_of(estimate)
    if (is.function(estimate)) {
      density <<- estimate
      return(reply(FUNCTION, c(as.double(parameters), evaluate(head[2:4]), evaluate(head[3:2])[1]), names(parameters)))
    }
    if (is.matrix(estimate) && ncol(estimate) == 2) estimate <- list(x = estimate[, 1], y = estimate[, 2])
    if (!is.list(estimate) || !is.numeric(estimate[["x"]]) || !is.numeric(estimate[["y"]])) {
      fail("fit returned a ", class(estimate)[1], ", and must return a density function or a list of numeric x and y")
    }
    x <- as.double(estimate[["x"]])
    y <- as.double(estimate[["y"]])
    if (length(x) != length(y)) fail("the grid's x and y differ in length: ", length(x), " and ", length(y))
    reply(GRID, c(as.double(parameters), x, y), names(parameters))
  }

  serve <- function() {
    while (length(head <- read(3)) == 3) {
      if (head[1] == FIT) {
        fit(head[2], head[3])
      } else {
        x <- read(head[2])
        reply(VALUES, evaluate(x))
      }
    }
  }

  # The handler is set up once for each error, not for each request.
  failed <- function(code) tryCatch({ code; FALSE }, error = function(e) { reply(ERROR, fields = substr(describe(e), 1, 10000)); TRUE })
  persist <- function() while (failed(serve())) next

  # R would compile these during the first fits, and so add to their times.
  for (name in c("send", "reply", "call_with", "evaluate", "parameters_of", "fit", "serve", "persist")) {
    assign(name, compiler::cmpfun(get(name), list(optimize = 1, suppressAll = TRUE)))
  }
  if (!failed(load())) persist()
}
environment(worker) <- baseenv()
invisible(worker())
