" Highlights Tri in Vim and Neovim.

if exists('b:current_syntax')
  finish
endif

syntax keyword triKeyword as const enum extern fn impl in inout let mod mut pub struct trait type use where
syntax keyword triControl break continue else for if loop match return while
syntax keyword triBoolean true false
syntax keyword triSelf self crate
syntax keyword triType i8 i16 i32 i64 u8 u16 u32 u64 f64 bool char

" Of two matches that start at one place, Vim takes the later.
syntax match triFunction /\<\l\w*\ze\%((\|::<\)/
syntax match triType /\<\u\w*/
syntax match triConstant /\<\u[A-Z0-9_]\+\>/
syntax match triContextual /\<dyn\ze\s\+\h/
syntax match triContextual /^\s*\zs\%(requires\|ensures\)\ze\s\+[^=[:space:]]/
syntax match triNumber /\<\d\w*\%(\.\d\w*\)\=\%([eE]\@1<=[+-]\d\w*\)\=/
syntax match triLabel /'\h\w*/
syntax match triCharacter /\%(\<b\)\='\%([^'\\]\|\\\%(u{\x*}\|x\x\x\|.\)\)'/
syntax region triAttribute start=/#\[/ end=/\]/ contains=triString

syntax region triString matchgroup=triString start=/"/ end=/"/ contains=triHole,triEscape,triBrace,@Spell
syntax region triString start=/\<b"/ end=/"/ contains=triEscape
syntax region triString start=/\<b\=r\z(#*\)"/ end=/"\z1/
syntax region triHole matchgroup=triHoleMark start=/{/ end=/\%(:\@1<!:\%([^:}][^}]*\)\=\)\=}/ contained contains=@triCode
syntax match triEscape /\\\%(u{\x*}\|x\x\x\|.\|$\)/ contained
syntax match triBrace /{{\|}}/ contained
" A brace or a colon inside brackets does not end a hole.
syntax region triBrackets start=/{/ end=/}/ contained contains=@triCode
syntax region triBrackets start=/(/ end=/)/ contained contains=@triCode
syntax region triBrackets start=/\[/ end=/\]/ contained contains=@triCode

syntax match triComment +//.*+ contains=@Spell
syntax match triComment /\%^#!.*/
syntax region triBlockComment start=+/\*+ end=+\*/+ contains=triBlockComment,@Spell

syntax cluster triCode contains=triKeyword,triControl,triBoolean,triSelf,triType,triFunction,triConstant,triNumber,triLabel,triCharacter,triString,triBrackets,triBlockComment
syntax sync fromstart

highlight default link triKeyword Keyword
highlight default link triContextual Keyword
highlight default link triControl Statement
highlight default link triBoolean Boolean
highlight default link triSelf Constant
highlight default link triType Type
highlight default link triFunction Function
highlight default link triConstant Constant
highlight default link triNumber Number
highlight default link triLabel Label
highlight default link triCharacter Character
highlight default link triAttribute PreProc
highlight default link triString String
highlight default link triEscape SpecialChar
highlight default link triBrace SpecialChar
highlight default link triHoleMark Special
highlight default link triComment Comment
highlight default link triBlockComment Comment

let b:current_syntax = 'tri'
