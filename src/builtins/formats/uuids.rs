//! Universally unique identifiers.

use md5::Md5;
use sha1::{Digest, Sha1};
use uuid::{Builder, Timestamp, Uuid};

use super::bytes::Coding;
use crate::builtins::options::choice;
use crate::error::Result;
use crate::machine::{Machine, Text};
use crate::term::Term;

const NAMESPACES: &[(&str, Uuid)] = &[
    ("dns", Uuid::NAMESPACE_DNS),
    ("url", Uuid::NAMESPACE_URL),
    ("oid", Uuid::NAMESPACE_OID),
    ("x500", Uuid::NAMESPACE_X500),
];

fn unify_uuid(m: &mut Machine, term: Term, builder: Builder) -> Result<bool> {
    m.unify_new_atom(term, &builder.into_uuid().to_string())
}

builtins! {
    /// '$uuid_of_time'(-UUID) is det.
    /// Version 1. The node is random, and marked so, which keeps the network address private.
    fn uuid_of_time(m: &mut Machine, uuid: Term) -> Result<bool> {
        let now = m.env.host.wall_time();
        let time = Timestamp::from_unix_time(now as u64, (now.fract() * 1e9) as u32, 0, 0);
        let [high, low, mut node @ ..] = m.env.host.entropy().to_le_bytes();
        node[0] |= 1;
        let sequence = u16::from_be_bytes([high, low]);
        unify_uuid(m, uuid, Builder::from_gregorian_timestamp(time.to_gregorian().0, sequence, &node))
    }

    /// '$uuid_at_random'(-UUID) is det.
    /// Version 4. It does not follow the seed of random/1.
    fn uuid_at_random(m: &mut Machine, uuid: Term) -> Result<bool> {
        let bits = u128::from(m.env.host.entropy()) << 64 | u128::from(m.env.host.entropy());
        unify_uuid(m, uuid, Builder::from_random_bytes(bits.to_le_bytes()))
    }

    /// '$uuid_of_name'(+Version, +Namespace, +Name, -UUID) is det.
    /// Version 3 or 5. Name holds a byte in each character.
    fn uuid_of_name(m: &mut Machine, version: i64, namespace: Term, name: Text, uuid: Term) -> Result<bool> {
        let namespace = choice(m, namespace, "uuid_context", NAMESPACES)?;
        let data = [&namespace.as_bytes()[..], &Coding::Octet.encode(m.text(&name))?].concat();
        let first = |sum: &[u8]| std::array::from_fn(|at| sum[at]);
        let builder = match version {
            3 => Builder::from_md5_bytes(first(&Md5::digest(data))),
            _ => Builder::from_sha1_bytes(first(&Sha1::digest(data))),
        };
        unify_uuid(m, uuid, builder)
    }

    /// '$uuid_parts'(+UUID, -Version, -Time) is semidet.
    /// Time stays unbound if UUID holds none. Fails if it is no UUID.
    fn uuid_parts(m: &mut Machine, text: Text, version: Term, time: Term) -> Result<bool> {
        let Ok(uuid) = Uuid::try_parse(m.text(&text)) else { return Ok(false) };
        let stamp = uuid.get_timestamp().map_or(time, |stamp| {
            let (seconds, nanoseconds) = stamp.to_unix();
            m.heap.float(seconds as f64 + f64::from(nanoseconds) / 1e9)
        });
        Ok(m.unify(version, Term::small(uuid.get_version_num() as i64))? && m.unify(time, stamp)?)
    }
}
