//! A campaign's result depends on its seed alone: not on threads, shards or interruptions.

use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::desk::{Desk, Ran};

/// Three blocks, with a few findings.
const CAMPAIGN: &str = "fuzz -p ipsccp -p function-attrs -p globalopt --llvm --cases 1536 --json";

/// The result without its times and paths.
fn essence(ran: &Ran) -> Value {
    let mut json = ran.json();
    (json["seconds"], json["campaigns"]) = (Value::Null, Value::Null);
    for finding in json["findings"].as_array_mut().unwrap() {
        (finding["seconds"], finding["dir"]) = (Value::Null, Value::Null);
    }
    json
}

#[test]
fn threads_shards_and_kills_change_nothing() {
    let desk = Desk::new();
    let whole = desk.irvet(&format!("{CAMPAIGN} -j 1 -o whole")).expect(1);
    assert_eq!(whole.json()["cases"], 1536);

    for shard in 0..2 {
        desk.irvet(&format!("{CAMPAIGN} -j 2 --shard {shard}/2 -o shards/{shard}"));
    }
    desk.irvet("report shards/0 -o half").saying("shard 1/2 is not among");
    assert_eq!(
        essence(&desk.irvet("report shards shards/1 -o merged --json").expect(1)),
        essence(&whole)
    );

    let patience = Duration::from_secs_f64(whole.json()["seconds"].as_f64().unwrap());
    for (signal, share) in [("KILL", 0.1), ("INT", 0.2), ("KILL", 0.45), ("TERM", 0.1)] {
        let mut command = desk.command(&format!("exec irvet {CAMPAIGN} -j 1 -o killed"));
        let mut campaign = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(patience.mul_f64(share));
        desk.shell(&format!("kill -s {signal} {}", campaign.id()));
        campaign.wait().unwrap();
    }
    assert_eq!(
        essence(&desk.irvet(&format!("{CAMPAIGN} -j 2 -o killed")).expect(1)),
        essence(&whole)
    );
    desk.shell("diff -r whole killed -x '.*lock' -x 'campaign-*' -x index.html").expect(0);
}

#[test]
fn a_running_campaign_is_not_started_twice_and_resumes_after_ctrl_c() {
    let desk = Desk::new();
    let campaign = "fuzz --property round-trip --size 5 -j 1";
    let mut first = desk
        .command(&format!("exec irvet {campaign} --time 10m"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    desk.shell(
        "for _ in $(seq 600); do ls irvet-findings/campaign-* && exit; sleep 0.1; done; false",
    )
    .expect(0);
    let second = desk.irvet(campaign);
    desk.shell(&format!("kill -s INT {}", first.id()));
    assert_eq!(first.wait().unwrap().code(), Some(130));
    second.expect(2).saying("already running");
    desk.irvet(&format!("{campaign} --time 1ms")).expect(0).saying("Resuming after");
    assert!(!desk.irvet(&format!("{campaign} --time 1s")).expect(0).stderr.contains("Resuming"));
}

#[test]
fn ctrl_c_does_not_wait_for_a_subject_that_hangs() {
    let desk = Desk::new();
    desk.script(
        "opt",
        "grep -q define || exec opt-22 \"$@\"\ntouch hanging\ntimeout 120 sleep 120",
    );
    let mut campaign = desk
        .command("exec irvet fuzz -p verify --opt ./opt --timeout 10m -j 1")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    desk.shell("for _ in $(seq 600); do ls hanging && exit; sleep 0.1; done; false").expect(0);
    let interrupted = Instant::now();
    desk.shell(&format!("kill -s INT {}", campaign.id()));
    assert_eq!(campaign.wait().unwrap().code(), Some(130));
    assert!(interrupted.elapsed() < Duration::from_secs(60));
    desk.irvet("replay irvet-findings").expect(2).saying("no finding");
}

#[test]
fn a_write_that_fails_leaves_no_part_of_a_finding() {
    let desk = Desk::new();
    // No file may be larger than 1 KiB, so a finding's folder fails halfway.
    desk.shell(&format!("trap '' XFSZ; ulimit -f 1; irvet {CAMPAIGN} -o full"))
        .expect(2)
        .saying("cannot write");
    assert_eq!(
        desk.shell("find full -mindepth 1 -not -name '*lock' -not -name 'campaign-*'").stdout,
        ""
    );
}

#[test]
fn the_json_has_the_promised_fields_and_each_finding_its_files() {
    let desk = Desk::new();
    let ran = desk.irvet("fuzz -p attributor --llvm --fail-fast --cases 500 -j 1 --json").expect(1);
    for field in
        ["cases", "checked", "instructions", "runs", "claims", "claims_exercised", "seconds"]
    {
        assert!(ran.json()[field].is_number(), "{field}");
    }
    assert_eq!((ran.findings("count"), ran.findings("class").len()), (vec!["1".to_owned()], 1));
    assert!(ran.findings("instructions")[0].parse::<u32>().unwrap() <= 15);
    desk.shell(&format!("cd {} && ls src.ll report.md finding.json", ran.findings("dir")[0]))
        .expect(0);
    desk.irvet("replay --llvm irvet-findings").expect(1).saying("1 still failing");
}

#[test]
fn a_campaign_that_checks_nothing_does_not_pass() {
    let desk = Desk::new();
    desk.script("opt", r#"grep -q define || exec opt-22 "$@"; echo 'opt: <stdin>:1:1: error: too new' >&2; exit 1"#);
    desk.irvet("fuzz -p verify --opt ./opt --cases 2").expect(3).saying("too new");
}
