//! Code that the builtins do not serve: that of graphics processors, and the builtins' own helpers.

use shiftlint_site::Site;
use shiftlint_syntax::RUNTIME_HELPER;

use crate::open_file::OpenFile;
use crate::other_builds::doubt::Doubt;

pub fn toolchain_doubts(file: &OpenFile, site: &Site) -> Vec<Doubt> {
    let device = file.may_run_on_device(site.body).then_some(Doubt::DeviceCode);
    let includers = file.includers().into_iter().flatten().map(|it| &**it);
    let helper = [&site.symbols.own].into_iter().chain(includers).find_map(|it| {
        RUNTIME_HELPER
            .find(&it.text().code)
            .map(|name| Doubt::RuntimeHelper(name.as_str().to_owned()))
    });
    device.into_iter().chain(helper).collect()
}
