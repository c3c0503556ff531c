//! Code that the builtins do not serve: that of graphics processors, and the builtins' own helpers.

use shiftlint_site::Site;
use shiftlint_syntax::RUNTIME_HELPER;

use super::odd_spellings::has_odd_spelling;
use crate::open_file::OpenFile;
use crate::other_builds::doubt::Doubt;

pub fn toolchain_doubts(file: &OpenFile, site: &Site) -> Vec<Doubt> {
    let device = file.may_run_on_device(site.body).then_some(Doubt::DeviceCode);
    let helper = file.runtime_helper.get_or_init(|| runtime_helper(file)).clone();
    let is_odd = *file.has_odd_spelling.get_or_init(|| file.neighbours().any(has_odd_spelling));
    [device, helper.map(Doubt::RuntimeHelper), is_odd.then_some(Doubt::OddSpelling)]
        .into_iter()
        .flatten()
        .collect()
}

fn runtime_helper(file: &OpenFile) -> Option<String> {
    let includers = file.includers().into_iter().flatten().map(|it| &**it);
    let mut files = [&file.symbols.own].into_iter().chain(includers);
    let name = files.find_map(|it| RUNTIME_HELPER.find(&it.text().code))?;
    Some(name.as_str().to_owned())
}
