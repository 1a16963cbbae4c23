package piecewise

// GaussOffset is 1/√12. The Gauss rule of two points has them so many widths on
// each side of a piece's middle, and is exact for cubics.
const GaussOffset = 0.28867513459481287
