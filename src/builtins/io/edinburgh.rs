//! `see/1`, `tell/1` and their family, which name the current streams by their files.

use super::opening::{Options, close_stream, open_source};
use super::strict_text;
use crate::error::Result;
use crate::host::{OpenMode, path_name};
use crate::machine::{Control, Machine, State};
use crate::stream::{Role, StreamId};
use crate::term::{Term, atoms};

struct Redirection {
    role: Role,
    stream: StreamId,
    /// What becomes current again when the stream is closed.
    previous: StreamId,
}

/// The streams that this family has opened.
#[derive(Default)]
struct Redirections(Vec<Redirection>);

impl State for Redirections {}

/// The stream that `name` is, or that this family opened for the file of that name.
fn already_open(m: &mut Machine, name: Term, role: Role) -> Result<Option<StreamId>> {
    let is_stream = name.as_atom().is_some_and(|atom| !atom.is_text() || atom == atoms::USER);
    if is_stream || m.stream(name).is_ok() {
        return if role == Role::Input { m.text_input(name) } else { m.text_output(name) }
            .map(Some);
    }
    let Ok(file) = strict_text(m, name).map(path_name) else { return Ok(None) };
    let opened = &mut m.program.states.get::<Redirections>().0;
    opened.retain(|it| m.env.streams.is_open(it.stream));
    let mut streams = opened.iter().filter(|it| it.role == role).map(|it| it.stream);
    Ok(streams.find(|&id| m.env.streams.file_name(id) == Some(&file)))
}

fn redirect(m: &mut Machine, name: Term, role: Role, mode: OpenMode) -> Result<bool> {
    let stream = match already_open(m, name, role)? {
        Some(stream) => stream,
        None => {
            let Some(stream) = open_source(m, name, mode, Options::default())? else {
                return Ok(false);
            };
            let previous = m.env.streams.role(role);
            m.state::<Redirections>().0.push(Redirection { role, stream, previous });
            stream
        }
    };
    m.env.streams.set_role(role, stream);
    Ok(true)
}

fn finish(m: &mut Machine, role: Role) -> Result<Control> {
    let stream = m.env.streams.role(role);
    let opened = &mut m.state::<Redirections>().0;
    if let Some(at) = opened.iter().position(|it| it.stream == stream) {
        let previous = opened.remove(at).previous;
        m.env.streams.set_role(role, previous);
    }
    close_stream(m, stream)
}

fn unify_name(m: &mut Machine, name: Term, role: Role, user: Role) -> Result<bool> {
    let stream = m.env.streams.role(role);
    let is_user = stream == m.env.streams.role(user);
    m.exec.unify(name, if is_user { atoms::USER.into() } else { m.env.streams.term(stream) })
}

builtins! {
    /// see(+File) is det.
    /// Makes File the current input, opening it unless see/1 already has. `user` is the terminal.
    fn see(m: &mut Machine, file: Term) -> Result<bool> {
        redirect(m, file, Role::Input, OpenMode::Read)
    }

    /// tell(+File) is det.
    /// Makes File the current output, opening it unless tell/1 already has.
    fn tell(m: &mut Machine, file: Term) -> Result<bool> {
        redirect(m, file, Role::Output, OpenMode::Write)
    }

    /// append(+File) is det.
    /// As tell/1, but writes after what File holds.
    fn append(m: &mut Machine, file: Term) -> Result<bool> {
        redirect(m, file, Role::Output, OpenMode::Append)
    }

    /// seen is det.
    /// Closes the current input, and goes back to the one before.
    fn seen(m: &mut Machine) -> Result<Control> {
        finish(m, Role::Input)
    }

    /// told is det.
    /// Closes the current output, and goes back to the one before.
    fn told(m: &mut Machine) -> Result<Control> {
        finish(m, Role::Output)
    }

    /// seeing(?Stream) is semidet.
    /// Stream is the current input, or `user`.
    fn seeing(m: &mut Machine, stream: Term) -> Result<bool> {
        unify_name(m, stream, Role::Input, Role::UserInput)
    }

    /// telling(?Stream) is semidet.
    /// Stream is the current output, or `user`.
    fn telling(m: &mut Machine, stream: Term) -> Result<bool> {
        unify_name(m, stream, Role::Output, Role::UserOutput)
    }
}
