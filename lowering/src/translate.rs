//! LLVM IR to the plain data of `shiftlint_recurrence::ir`.
use crate::{Error, worker::Origin};
use shiftlint_recurrence::ir::Function;
pub(crate) fn read(_ir: &[u8], _origin: Origin) -> Result<Vec<Function>, Error> {
    Ok(Vec::new())
}
