//! SHA, MD5 and HMAC.

use std::rc::Rc;

use hmac::{Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use super::bytes::Coding;
use crate::builtins::options::choice;
use crate::error::{Error, Result};
use crate::machine::{Machine, Text};
use crate::term::Term;

/// A hash of the bytes so far. It never changes, so backtracking needs nothing.
trait Partial {
    fn extended(&self, bytes: &[u8]) -> Box<dyn Partial>;
    fn sum(&self) -> Vec<u8>;
}

impl<D: Digest + Clone + 'static> Partial for D {
    fn extended(&self, bytes: &[u8]) -> Box<dyn Partial> {
        Box::new(self.clone().chain_update(bytes))
    }

    fn sum(&self) -> Vec<u8> {
        self.clone().finalize().to_vec()
    }
}

struct Context(Box<dyn Partial>, Coding);

fn start(m: &Machine, algorithm: Term) -> Result<Box<dyn Partial>> {
    type Start = fn() -> Box<dyn Partial>;
    let algorithms: [(&str, Start); 5] = [
        ("sha1", || Box::new(Sha1::new())),
        ("sha224", || Box::new(Sha224::new())),
        ("sha256", || Box::new(Sha256::new())),
        ("sha384", || Box::new(Sha384::new())),
        ("sha512", || Box::new(Sha512::new())),
    ];
    Ok(choice(m, algorithm, "algorithm", &algorithms)?())
}

fn sign<M: Mac + KeyInit>(key: &[u8], data: &[u8]) -> Vec<u8> {
    let mac = M::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(data).finalize().into_bytes().to_vec()
}

fn unify_bytes(m: &mut Machine, term: Term, bytes: &[u8]) -> Result<bool> {
    let items: Vec<Term> = bytes.iter().map(|&byte| Term::small(byte.into())).collect();
    let list = m.heap.list(&items);
    m.unify(term, list)
}

fn unify_hexadecimal(m: &mut Machine, term: Term, bytes: &[u8]) -> Result<bool> {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let text: String = digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
    m.unify_new_atom(term, &text)
}

builtins! {
    /// '$sha'(+Data, +Algorithm, +Encoding, -Bytes) is det.
    /// Bytes is the hash of Data.
    fn sha(m: &mut Machine, data: Text, algorithm: Term, coding: Coding, bytes: Term) -> Result<bool> {
        let sum = start(m, algorithm)?.extended(&coding.encode(m.text(&data))?).sum();
        unify_bytes(m, bytes, &sum)
    }

    /// '$sha_start'(+Algorithm, +Encoding, -Context) is det.
    /// Context has hashed nothing yet.
    fn sha_start(m: &mut Machine, algorithm: Term, coding: Coding, context: Term) -> Result<bool> {
        let new = Rc::new(Context(start(m, algorithm)?, coding));
        let blob = m.heap.atoms.new_blob("sha_context", new);
        m.unify(context, blob.into())
    }

    /// '$sha_extend'(+Context0, +Data, -Context, -Bytes) is det.
    /// Context has hashed Data as well, and Bytes is the hash so far.
    fn sha_extend(m: &mut Machine, before: Term, data: Text, after: Term, bytes: Term) -> Result<bool> {
        let old = before.as_atom().and_then(|atom| m.heap.atoms.blob::<Context>(atom));
        let old = old.ok_or_else(|| Error::expected("sha_context", before))?;
        let new = old.0.extended(&old.1.encode(m.text(&data))?);
        let sum = new.sum();
        let blob = m.heap.atoms.new_blob("sha_context", Rc::new(Context(new, old.1)));
        Ok(m.unify(after, blob.into())? && unify_bytes(m, bytes, &sum)?)
    }

    /// '$hmac'(+Key, +Data, +Algorithm, -Bytes) is det.
    /// Bytes authenticates Data. Key and Data hold a byte in each character.
    fn authenticate(m: &mut Machine, key: Text, data: Text, algorithm: Term, bytes: Term) -> Result<bool> {
        type Sign = fn(&[u8], &[u8]) -> Vec<u8>;
        let algorithms: [(&str, Sign); 2] = [("sha1", sign::<Hmac<Sha1>>), ("sha256", sign::<Hmac<Sha256>>)];
        let sign = choice(m, algorithm, "algorithm", &algorithms)?;
        let code = sign(&Coding::Octet.encode(m.text(&key))?, &Coding::Octet.encode(m.text(&data))?);
        unify_bytes(m, bytes, &code)
    }

    /// '$md5'(+Data, +Encoding, -Atom) is det.
    /// Atom is the hash of Data in hexadecimal.
    fn md5_hash(m: &mut Machine, data: Text, coding: Coding, atom: Term) -> Result<bool> {
        let sum = Md5::digest(coding.encode(m.text(&data))?);
        unify_hexadecimal(m, atom, &sum)
    }

    /// '$hexadecimal'(+Bytes, -Atom) is semidet.
    /// Atom has two digits for each byte. Fails if an integer is not a byte.
    fn hexadecimal(m: &mut Machine, items: Vec<Term>, atom: Term) -> Result<bool> {
        let mut bytes = Vec::new();
        for item in items {
            let value = m.heap.as_i64(item).ok_or_else(|| Error::expected("integer", item))?;
            let Ok(byte) = u8::try_from(value) else { return Ok(false) };
            bytes.push(byte);
        }
        unify_hexadecimal(m, atom, &bytes)
    }
}
