#!/bin/sh
# A stand-in compiler, with each way of writing its code that the recipes show. A line of its
# language is `print WORD`, `call FUNCTION` or `exit NUMBER`, and `//` starts a comment.
set -eu

mode=file upper=false twice=false
while [ $# -gt 0 ]; do
    case $1 in
        --emit-llvm | --emit-c++ | --verbose | --interpret) mode=$1 ;;
        --out-dir) mode=$1 folder=$2 && shift ;;
        --cc) mode=$1 cc=$2 && shift ;;
        -o) out=$2 && shift ;;
        --upper) upper=true ;;
        --twice) twice=true ;;
        *) source=$1 ;;
    esac
    shift
done

ir='' c='' printed='' status=0 count=0
while read -r word operand _; do
    case $word in
        '' | //*) ;;
        print)
            if $upper; then operand=$(echo "$operand" | tr '[:lower:]' '[:upper:]'); fi
            if $twice; then operand=$operand$operand; fi
            count=$((count + 1))
            ir="$ir  %text$count = alloca [$((${#operand} + 1)) x i8]\n"
            ir="$ir  store [$((${#operand} + 1)) x i8] c\"$operand\\\\00\", ptr %text$count\n"
            ir="$ir  call void @print(ptr %text$count)\n"
            c="$c print(\"$operand\");"
            printed="$printed$operand\n"
            ;;
        call) ir="$ir  call void @$operand()\n" declared="declare void @$operand()" ;;
        exit) status=$operand ;;
        *) echo "$source: unknown word \`$word\`" >&2 && exit 1 ;;
    esac
done <"$source"

body="declare void @print(ptr)\n${declared:-}\ndefine i32 @body() {\n$ir  ret i32 $status\n}\n"
main='define i32 @main() {\n  %status = call i32 @body()\n  ret i32 %status\n}\n'
triple='target triple = "x86_64-unknown-linux-gnu"\n'

case $mode in
    --emit-llvm) printf %b "$body$main" ;;
    file) printf %b "$body$main" >out.ll ;;
    --verbose)
        printf %b "parsing\n== IR of $source ==\n$triple$body== end ==\nchecking\n"
        printf %b "== IR of the start ==\n${triple}declare i32 @body()\n$main== end ==\n"
        ;;
    --out-dir)
        printf '#include "runtime.h"\nint body(void);\n' >"$folder/body.h"
        printf '#include "body.h"\nint body(void) { %s return %s; }\n' "$c" "$status" >"$folder/body.c"
        printf '#include "body.h"\nint main(void) { return body(); }\n' >"$folder/main.c"
        ;;
    --emit-c++)
        echo 'static_assert(__cplusplus == 202002L); extern "C" void print(const char *);'
        echo "int main() { try { $c throw $status; } catch (int status) { return status; } }"
        ;;
    --cc)
        echo "void print(const char *); int main(void) { $c return $status; }" >"$out.c"
        "$cc" "$out.c" runtime/runtime.c -o "$out"
        ;;
    --interpret) printf %b "$printed" && exit "$status" ;;
esac
