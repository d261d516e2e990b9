"""What common programs do with the files in their arguments."""

from typing import Literal, NamedTuple


class Synopsis(NamedTuple):
    """Each list of options is one string. Those in `reads`, `writes`, `only` and `script` take a value too."""

    operands: Literal["read", "write", "edit", "copy", "move", "other"] = "read"
    valued: str = ""
    reads: str = ""  # options whose value is a file
    writes: str = ""
    only: str = ""  # options that narrow a search to some names
    script: str | None = None  # if set, the first operand is no file, unless one of these options is given
    in_place: str = ""  # options with which the operands are written too
    looking: str = ""  # options with which the operands are not written

    @property
    def all_valued(self) -> list[str]:
        return f"{self.valued} {self.reads} {self.writes} {self.only} {self.script or ''}".split()


_CONTEXT = "-A -B -C -m --after-context --before-context --max-count"
_GREP = Synopsis(
    valued=f"{_CONTEXT} -d -D --context --exclude --exclude-dir --exclude-from --label --binary-files",
    reads="-f --file",
    only="--include",
    script="-e --regexp -f --file",
)
_EXCLUDING = "--exclude --exclude-from --include --include-from --filter"
_GROUPS = {
    "cat tac less more most bat batcat nl od xxd hexdump hd strings base64 base32 rev fold fmt pr": Synopsis(),
    "uniq wc cmp comm join paste source . zcat zless view xmllint sdiff colordiff delta code open": Synopsis(),
    "expand column vimdiff split xclip json.tool gcat pygmentize": Synopsis(),
    "head tail": Synopsis(valued="-n -c --lines --bytes"),
    "cut": Synopsis(valued="-d -f -c -b"),
    "sort shuf iconv": Synopsis(valued="-k -t", writes="-o --output"),
    "diff": Synopsis(valued="-x -X -I -L -U --exclude --exclude-from --label"),
    "xargs": Synopsis("other", reads="-a --arg-file"),
    "grep egrep fgrep zgrep ugrep ggrep": _GREP,
    "rg": _GREP._replace(
        valued=f"{_CONTEXT} -t -T -j -M -r -d -E --context --type --type-not --type-add --replace --max-depth"
        " --ignore-file --color --sort --sortr --max-columns --max-filesize --encoding --threads",
        only="-g --glob --iglob",
    ),
    "ag ack": Synopsis(valued=f"{_CONTEXT} --ignore --ignore-dir", only="-G", script=""),
    "sed gsed": Synopsis(script="-e -f --expression --file", in_place="-i -I --in-place"),
    "awk gawk mawk": Synopsis(valued="-F -v -i", script="-f -e", in_place="-i"),
    "perl ruby": Synopsis(valued="-M -m -I -r -F", script="-e -E", in_place="-i"),
    "jq": Synopsis(valued="--indent --arg --argjson", script="-f --from-file"),
    "yq": Synopsis(
        valued="-o -p -I --output-format --input-format --indent",
        script="--from-file",
        in_place="-i --inplace --in-place",
    ),
    "dasel": Synopsis("other", reads="-f --file"),
    "openssl": Synopsis("other", valued="-in", writes="-out -keyout"),
    "unzip": Synopsis("write", valued="-x", writes="-d", script=""),
    "vi vim nvim nano emacs ed ex": Synopsis("edit", valued="-c"),
    "gzip gunzip bzip2 xz": Synopsis("edit", looking="-c -k -l -t --stdout --keep"),
    "tee sponge rmdir unlink shred dos2unix unix2dos": Synopsis("write"),
    "chmod chown chgrp": Synopsis("write", valued="--reference"),
    "touch": Synopsis("write", valued="-r -d -t --reference"),
    "black isort yamlfmt rustfmt": Synopsis("write", valued="--config -conf", looking="--check --diff -dry -lint"),
    "gofmt shfmt": Synopsis("other", in_place="-w"),
    "clang-format": Synopsis("other", in_place="-i"),
    "rm trash": Synopsis("write"),
    "rename sd": Synopsis("write", script=""),
    "truncate": Synopsis("write", valued="-s -r --size --reference"),
    "patch": Synopsis("write", valued="-p -d", reads="-i --input", writes="-o --output", looking="--dry-run"),
    "prettier eslint biome": Synopsis(
        "other", valued="-c --config --ignore-path --ignore-pattern", in_place="-w --write --fix"
    ),
    "cp ln": Synopsis("copy", valued="-t --target-directory -S"),
    "install": Synopsis("copy", valued="-t --target-directory -m -o -g"),
    "scp": Synopsis("copy", valued="-i -P -o -F -J -l -c"),
    "rsync": Synopsis("copy", valued=f"{_EXCLUDING} -e -f --rsh --files-from"),
    "mv": Synopsis("move", valued="-t --target-directory -S"),
    "curl": Synopsis("other", valued="-H -X -u -A --output-dir", reads="-T --upload-file", writes="-o --output"),
    "wget": Synopsis("other", valued="-P", reads="--post-file --body-file", writes="-O --output-document"),
    "tar bsdtar": Synopsis(valued=f"{_EXCLUDING} -f --file -C --directory -X -T"),
    "zip": Synopsis(script=""),
}
_SUBCOMMANDS = {
    "dasel put, dasel delete": Synopsis("other", writes="-f --file"),
    "openssl base64, openssl enc": Synopsis("other", reads="-in", writes="-out"),
    "gh gist create": Synopsis(valued="-d -f --desc --filename"),
    "ruff format": Synopsis("write", valued="--config --exclude", looking="--check --diff"),
    "ruff check": Synopsis("other", valued="--config --exclude", in_place="--fix"),
    "7z a": Synopsis(script=""),
    "docker cp, podman cp, kubectl cp, gsutil cp, aws s3 cp": Synopsis("copy", valued=f"{_EXCLUDING} -n -c --profile"),
}
SYNOPSES = {name: synopsis for names, synopsis in _GROUPS.items() for name in names.split()}
SYNOPSES |= {name: synopsis for names, synopsis in _SUBCOMMANDS.items() for name in names.split(", ")}

_DIFF = Synopsis(valued="-S -G -n -L --grep --author --since --until")
GIT_SYNOPSES = {
    **dict.fromkeys(("diff", "show", "log", "blame", "annotate", "cat-file", "archive", "difftool"), _DIFF),
    **dict.fromkeys(("diff-tree", "diff-index", "diff-files", "whatchanged", "format-patch"), _DIFF),
    "grep": _GREP,
    "checkout": Synopsis("write", valued="-b -B"),
    "restore": Synopsis("write", valued="-s --source"),
    "rm": Synopsis("write"),
    "clean": Synopsis("write", valued="-e --exclude"),
    "mv": Synopsis("move"),
}
