const SENTENCES = `
a able about abstract accept accepts access accessed accessible accessor add after alias all allowed already also always
ambiguous an and annotation anonymous another any apply are argument arguments arithmetic array as assembly assert assertion
assign assignability assignable assigned assigning assignment assignments assume async at attribute attributes available await
base be because been before begin being below best between binary bind block body both bound break built but by call callable
called calling calls can candidate cannot case cast change character check class classes close closing code comma common
comparable compare compared comparison compatible compile compiler condition conflicting conflicts const constant constants
constraint constraints construct constructor contain contains context continue contravariant control conversion conversions
convert converted converting converts copy could covariant current cycle declaration declarations declare declared default
defer define defined definition delete deleted deprecated dereference derived did different differs directive discards do
does doesn don duplicate each either element elements else empty end enough entry enum error errors exist exists expansion
expect expected expects explicit explicitly export exported exports expression expressions extension extra failed few field
fields file files find first fix fixes flag following for format forward found from func function functions gave generic get
given global got has have header here identifier if ignored ignoring implement implementation implemented implements implicit
implicitly import imported imports in inaccessible include included incompatible incomplete incorrect index indexed indirect
inferred inherited initialization initialize initialized initializer initializing instance instantiation instead interface
into invalid invariant is isn iso it its key keys keyword known label last later least left level library like literal local
loop lvalue macro main make makes many match matches matching may mean meant member members method methods mismatch mismatched
missing module more multiple must name named names namespace need needed needs never new newline no non not note occurred of often
older on one only operand operands operation operator option optional or other out outside overflows overlap overload
overloaded overloads override overrides package parameter parameters parentheses pass passed passing perhaps pointer position
positional possible possibly present previous private properties property protected protocol prototype provide provided
provides public qualified qualifier qualifiers range read readonly receiver redeclaration redeclared redefinition reference
referenced refers remove required requirement requires resolve resolved result results return returned returning returns
right rvalue same satisfy scope see selector semicolon should side signature signatures simple since single size slice some
source specified specifier specifies specify statement static still struct structure subscript subtype such sufficiently
suitable support supported switch symbol syntax take takes target template than that the their then there these this through
to token too try two type typed typedef types umd unary unassigned unbound undeclared undefined unexpected unexported
uninitialized unintentional union unknown unreachable unresolved unsupported unterminated untyped unused up use used uses
using valid value values var variable variables variance viable want was were when where which while whose will with within
without would write you your zero c99 c11 cs`;

const TYPES = `
any arraybuffer asyncgenerator asynciterable awaitable awaited bigint bool boolean byte bytearray bytes chan char collection
comparable complex coroutine date decimal dict dictionary double exception exclude false float float32 float64 frozenset
generator icollection idictionary ienumerable ilist infer int int16 int32 int64 int8 integer iterable iterator keyof
linq list long map mapping nil none nonetype nonnullable null nullable number object omit partial pick promise promiselike
ptrdiff_t readonlyarray readonlymap readonlyset record regexp rune sbyte self sequence set short signed size_t std str string
symbol system task threading true tuple typeof uint uint16 uint32 uint64 uint8 uint8array uintptr ulong unique unsigned
ushort void volatile`;

/** What compilers write by themselves, in lower case: the words of their sentences, and their languages' own types. */
export const COMPILER_WORDS: ReadonlySet<string> = new Set(`${SENTENCES} ${TYPES}`.trim().split(/\s+/));
