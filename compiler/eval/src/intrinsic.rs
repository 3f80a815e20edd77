//! The primitives of the library.

use trimaran_check::{BinaryOp, IntType, Intrinsic};

use crate::arithmetic::{Scalar, binary, exact, wrapped};
use crate::machine::{Blame, Flow, Machine};
use crate::sequence::{self, Slice, is_near_front};
use crate::value::{Trap, Value, ill_typed, position};

const CANONICAL_NAN: u64 = 0x7ff8_0000_0000_0000;

/// The arguments are on the stack from `frame` on. `int` is its `T`, where that is an integer.
pub fn call(
    machine: &mut Machine,
    intrinsic: Intrinsic,
    int: IntType,
    frame: usize,
    blame: Blame,
) -> Flow {
    use Intrinsic::*;
    let work = match (intrinsic, &machine.stack[frame..]) {
        (ArrayRepeat, [_, count]) => count.as_int(),
        (ArrayAppend | StringAppend, [.., from, to]) => to.as_int().saturating_sub(from.as_int()),
        (ArrayPrepend, [_, front]) => front.as_parts().len() as i64,
        (StringPrepend, [_, front]) => front.as_bytes().len() as i64,
        _ => 0,
    };
    // A count that is negative or too large to allocate makes the program panic. It costs no fuel,
    // so that the run ends with that panic and not by running out of fuel.
    machine.burn(u32::try_from(work).unwrap_or(0).into())?;

    match (intrinsic, &mut machine.stack[frame..]) {
        (Panic, [message]) => {
            let message = String::from_utf8_lossy(message.as_bytes()).into_owned();
            Err(machine.panic(&message, machine.blamed(blame)))
        }
        (Exit, [code]) => {
            let code = code.as_int();
            Err(machine.exit(code))
        }
        (_, arguments) => match on_sequences(intrinsic, arguments) {
            Ok(Some(value)) => Ok(value),
            Ok(None) => match on_numbers(intrinsic, int, arguments) {
                Some(value) => Ok(value),
                None => crate::tasks::call(machine, intrinsic, frame, blame),
            },
            Err(trap) => Err(machine.trap(trap, blame)),
        },
    }
}

fn on_sequences(intrinsic: Intrinsic, arguments: &mut [Value]) -> Result<Option<Value>, Trap> {
    use Intrinsic::*;
    let at = |index: &Value, length: usize| position(index.as_int(), length, length);
    let unit = |()| Value::UNIT;
    Ok(Some(match (intrinsic, arguments) {
        (VariantIndex, [value]) => Value::Int(value.tag().into()),
        (ArrayLen, [array]) => Value::Int(array.as_parts().len() as i64),
        (ArrayAt, [array, index]) => {
            let elements = array.as_parts();
            elements[at(index, elements.len())?].clone()
        }
        (ArrayWithCapacity, [capacity]) => {
            Value::parts(0, sequence::with_capacity(capacity.as_int())?)
        }
        (ArrayRepeat, [value, count]) => {
            let mut elements = sequence::with_capacity(count.as_int())?;
            elements.resize(count.as_int() as usize, value.take());
            Value::parts(0, elements)
        }
        (ArrayPush, [array, value]) => unit(array.edit_parts().push(value.take())?),
        (ArrayPop, [array]) => {
            let elements = array.edit_parts();
            let last = at(&Value::Int(elements.len() as i64 - 1), elements.len())?;
            elements.remove(last)
        }
        (ArrayInsert, [array, index, value]) => {
            let length = array.as_parts().len();
            let position = position(index.as_int(), length + 1, length)?;
            if is_near_front(position, length) {
                Slice::insert_from_front(array.as_slice_mut(), position, value.take())?;
            } else {
                array.edit_parts().insert(position, value.take())?;
            }
            Value::UNIT
        }
        (ArrayRemove, [array, index]) => {
            let length = array.as_parts().len();
            let position = at(index, length)?;
            if is_near_front(position, length) {
                Slice::remove_from_front(array.as_slice_mut(), position)
            } else {
                array.edit_parts().remove(position)
            }
        }
        (ArraySwap, [array, a, b]) => {
            let elements = array.parts_mut();
            let (a, b) = (at(a, elements.len())?, at(b, elements.len())?);
            elements.swap(a, b);
            Value::UNIT
        }
        (ArrayTruncate, [array, length]) => unit(array.edit_parts().truncate(length.as_int())?),
        (ArrayAppend, [array, source, from, to]) => unit(array.edit_parts().append(
            source.as_parts(),
            from.as_int(),
            to.as_int(),
        )?),
        (ArrayPrepend, [array, front]) => {
            unit(Slice::prepend(array.as_slice_mut(), front.as_parts())?)
        }
        (ArraySlice | StringSlice, [whole, from, to]) => whole.slice(from.as_int(), to.as_int())?,
        (StringLen, [text]) => Value::Int(text.as_bytes().len() as i64),
        (StringByte, [text, index]) => {
            Value::Int(text.as_bytes()[at(index, text.as_bytes().len())?].into())
        }
        (StringWord, [text, index]) => {
            let bytes = text.as_bytes()[index.as_int() as usize..].iter().take(8);
            Value::Int(bytes.rfold(0, |word, &byte| word << 8 | i64::from(byte)))
        }
        (StringFindByte, [text, byte, from]) => {
            let mut rest = text.as_bytes()[from.as_int() as usize..].iter();
            let found = rest.position(|&it| i64::from(it) == byte.as_int());
            Value::Int(found.map_or(-1, |offset| from.as_int() + offset as i64))
        }
        (StringPush, [text, byte]) => unit(text.edit_bytes().push(byte.as_int() as u8)?),
        (StringTruncate, [text, length]) => unit(text.edit_bytes().truncate(length.as_int())?),
        (StringAppend, [text, source, from, to]) => unit(text.edit_bytes().append(
            source.as_bytes(),
            from.as_int(),
            to.as_int(),
        )?),
        (StringPrepend, [text, front]) => {
            unit(Slice::prepend(text.as_text_slice_mut(), front.as_bytes())?)
        }
        _ => return Ok(None),
    }))
}

fn on_numbers(intrinsic: Intrinsic, int: IntType, arguments: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let number = |value| exact(value, Scalar::Int(int));
    let overflows = |op, a, b| Value::from(binary(op, Scalar::Int(int), a, b).is_err());
    let unused_bits = 64 - int.bits();
    let bits = |value: &Value| value.as_int() as u64 & (u64::MAX >> unused_bits);
    Some(match (intrinsic, arguments) {
        (CharFromCode, [code]) if char::from_u32(code.as_int() as u32).is_none() => ill_typed(),
        (CharFromCode, [code]) => code.clone(),
        (PtrNull, []) => Value::Int(0),
        (PtrIsNull, [pointer]) => Value::from(pointer.as_int() == 0),
        (IntMin, []) => wrapped(int.min(), int),
        (IntMax, []) => wrapped(int.max(), int),
        (IntBits, []) => Value::Int(int.bits().into()),
        (WrappingAdd, [a, b]) => wrapped(number(a) + number(b), int),
        (WrappingSub, [a, b]) => wrapped(number(a) - number(b), int),
        (WrappingMul, [a, b]) => wrapped(number(a).wrapping_mul(number(b)), int),
        (AddOverflows, [a, b]) => overflows(BinaryOp::Add, a, b),
        (SubOverflows, [a, b]) => overflows(BinaryOp::Sub, a, b),
        (MulOverflows, [a, b]) => overflows(BinaryOp::Mul, a, b),
        (MulHigh, [a, b]) => Value::Int(((u128::from(bits(a)) * u128::from(bits(b))) >> 64) as i64),
        (CountOnes, [value]) => Value::Int(bits(value).count_ones().into()),
        (LeadingZeros, [value]) => Value::Int((bits(value).leading_zeros() - unused_bits).into()),
        (TrailingZeros, [value]) => Value::Int(bits(value).trailing_zeros().min(int.bits()).into()),
        (Sqrt, [value]) => Value::Float(value.as_float().sqrt()),
        (Floor, [value]) => Value::Float(value.as_float().floor()),
        (FloatToBits, [value]) if value.as_float().is_nan() => Value::Int(CANONICAL_NAN as i64),
        (FloatToBits, [value]) => Value::Int(value.as_float().to_bits() as i64),
        (FloatFromBits, [value]) => Value::Float(f64::from_bits(bits(value))),
        _ => return None,
    })
}
