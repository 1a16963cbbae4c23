package scenarios

func sieveStudies() []Study { return nil }
