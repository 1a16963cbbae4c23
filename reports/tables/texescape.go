package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// escapeLaTeX returns ASCII that shows s as it is, with no package and in any font
// encoding. Latin letters with accents, Greek and common symbols are typeset.
// Another character, which pdflatex has no font for, shows its code, as [U+4E2D].
func escapeLaTeX(s string) string {
	var b strings.Builder
	var last rune
	for _, r := range norm.NFC.String(Printable(s)) {
		if r == last && strings.ContainsRune("-, ", r) { // neither a ligature nor one space
			b.WriteString("{}")
		}
		last = r
		b.WriteString(texRune(r))
	}
	return b.String()
}

func texRune(r rune) string {
	if text, ok := texSymbols[r]; ok {
		return text
	}
	if name, ok := texMaths[r]; ok {
		return `\ensuremath{` + name + `}`
	}
	if r <= unicode.MaxASCII {
		return string(r)
	}
	if parts := []rune(norm.NFD.String(string(r))); len(parts) == 2 && parts[0] <= unicode.MaxASCII && texAccents[parts[1]] != "" {
		base := string(parts[0])
		if base == "i" && !strings.ContainsAny(texAccents[parts[1]], "cd") {
			base = `\i`
		}
		return texAccents[parts[1]] + "{" + base + "}"
	}
	if unicode.IsSpace(r) {
		return " "
	}
	return fmt.Sprintf("{[}U+%04X{]}", r)
}

var texSymbols = map[rune]string{
	'#': `\#`, '%': `\%`, '&': `\&`, '_': `\_`, '{': `\{`, '}': `\}`, '\\': `\textbackslash{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '"': `\texttt{\char34}`, '\'': `'{}`, '`': "{}`{}",
	'[': `{[}`, ']': `{]}`, '*': `{*}`, // at the start of a row, they would be taken for options of \\
	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'Œ': `\OE{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'ı': `\i{}`,
	'–': `\textendash{}`, '—': `\textemdash{}`, '‘': "{}`{}", '’': `'{}`, '“': "``", '”': `''`, '…': `\dots{}`, '¡': `\textexclamdown{}`, '¿': `\textquestiondown{}`,
	'Α': "A", 'Β': "B", 'Ε': "E", 'Ζ': "Z", 'Η': "H", 'Ι': "I", 'Κ': "K", 'Μ': "M", 'Ν': "N", 'Ο': "O", 'Ρ': "P", 'Τ': "T", 'Χ': "X", 'ο': "o",
}

var texAccents = map[rune]string{
	0x300: "\\`", 0x301: `\'`, 0x302: `\^`, 0x303: `\~`, 0x304: `\=`, 0x306: `\u`, 0x307: `\.`, 0x308: `\"`, 0x30A: `\r`, 0x30B: `\H`, 0x30C: `\v`, 0x323: `\d`, 0x327: `\c`,
}

var texMaths = map[rune]string{
	'$': `\mathdollar`, '†': `\dagger`, '§': `\mathsection`, '°': `^\circ`, '±': `\pm`, '×': `\times`, '·': `\cdot`, '−': `-`, '÷': `\div`, '≤': `\le`, '≥': `\ge`,
	'≠': `\ne`, '≈': `\approx`, '∞': `\infty`, '√': `\surd`, '∫': `\int`, '∑': `\Sigma`, '∈': `\in`, '→': `\to`, '′': `'`, 'ℓ': `\ell`, 'µ': `\mu`, '½': `\frac12`,
	'⁰': `{}^0`, '¹': `{}^1`, '²': `{}^2`, '³': `{}^3`, '⁴': `{}^4`, '⁵': `{}^5`, '⁻': `{}^-`, '₀': `{}_0`, '₁': `{}_1`, '₂': `{}_2`, '₃': `{}_3`, '₄': `{}_4`, '₅': `{}_5`,
	'α': `\alpha`, 'β': `\beta`, 'γ': `\gamma`, 'δ': `\delta`, 'ε': `\varepsilon`, 'ζ': `\zeta`, 'η': `\eta`, 'θ': `\theta`, 'ι': `\iota`, 'κ': `\kappa`,
	'λ': `\lambda`, 'μ': `\mu`, 'ν': `\nu`, 'ξ': `\xi`, 'π': `\pi`, 'ρ': `\rho`, 'ς': `\varsigma`, 'σ': `\sigma`, 'τ': `\tau`, 'υ': `\upsilon`,
	'φ': `\varphi`, 'ϕ': `\phi`, 'χ': `\chi`, 'ψ': `\psi`, 'ω': `\omega`, 'Γ': `\Gamma`, 'Δ': `\Delta`, 'Θ': `\Theta`, 'Λ': `\Lambda`, 'Ξ': `\Xi`,
	'Π': `\Pi`, 'Σ': `\Sigma`, 'Υ': `\Upsilon`, 'Φ': `\Phi`, 'Ψ': `\Psi`, 'Ω': `\Omega`,
}

// texWidth returns about how many ems s takes in Computer Modern, erring above.
func texWidth(s string) (ems float64) {
	for _, r := range Printable(s) {
		switch {
		case strings.ContainsRune(" .,:;!'|iljft()[]-r", r):
			ems += 0.39
			if strings.ContainsRune(".,:;il|", r) {
				ems -= 0.1
			}
		case unicode.IsDigit(r) && r <= '9':
			ems += 0.5
		case strings.ContainsRune("mwMW%@", r):
			ems += 1.03
		case r >= 'a' && r <= 'z':
			ems += 0.56
		case r <= unicode.MaxASCII:
			ems += 0.79
		case strings.HasPrefix(texRune(r), "{[}U+"):
			ems += 5.1
		default:
			ems += 1.03
		}
	}
	return ems
}

// texLines breaks s into lines of at most width ems: at a space or a
// separator if it can.
func texLines(s string, width float64) (lines []string) {
	for rest := []rune(norm.NFC.String(Printable(s))); len(rest) > 0; {
		end, gap := 1, 0
		for used := texWidth(string(rest[0])); end < len(rest); end++ {
			if strings.ContainsRune(" ,:+=", rest[end-1]) || rest[end] == ' ' {
				gap = end
			}
			if used += texWidth(string(rest[end])); used > width {
				end = cmp.Or(gap, end)
				break
			}
		}
		if line := strings.TrimSpace(string(rest[:end])); line != "" {
			lines = append(lines, line)
		}
		rest = rest[end:]
	}
	return lines
}

// abridge cuts lines down to most. It keeps the last two, since names that are
// alike tend to differ at the end.
func abridge(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	lines = slices.Delete(lines, most-2, len(lines)-2)
	lines[most-3] += "…"
	return lines
}
