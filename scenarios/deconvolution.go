package scenarios

func deconvolutionStudies() []Study { return nil }
