/** A formula, quotes, SQL, HTML, Markdown, an icon, terminal escapes and marks of direction. */
export const AWKWARD = `=1+'a');--"b" <img src=x> [c](command:d) $(e) {f} \x1b[2J\x1b]0;g\x07\x9b\b\x7f\u202eh\u2066\u200f|\\`;

/** What a terminal or a page would act on. */
export const OBEYED = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;
