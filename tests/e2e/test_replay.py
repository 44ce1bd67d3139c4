"""replay, on a made-up machine whose times can be worked out by hand, and on SimGrid's own traces."""
import json
import random
import re
import shutil
import tempfile
import unittest

from harness import BUILD, SOURCE, Case, Site, run

LATENCY_US, US_PER_BYTE = 10, 0.001
BCAST_US = {"default": 1000, "binomial": 250}


def message_us(size):
    return LATENCY_US + US_PER_BYTE * size


def on_all(*actions, ranks=4):
    return "".join(f"{rank} {action}\n" for rank in range(ranks) for action in actions)


class Replaying(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.machine = Site(scratch.name)
        rows = ["mpi,collective,algorithm,nodes,ppn,bytes,time_us"]
        for size in (8 * 4 ** k for k in range(10)):
            rows.append(f"some-mpi,point_to_point,pingpong_half_rtt,2,1,{size},{message_us(size)}")
            rows += [f"some-mpi,bcast,{name},4,1,{size},{us}" for name, us in BCAST_US.items()]
            rows.append(f"some-mpi,allreduce,default,4,1,{size},500")
        (cls.machine.dir / "rows.csv").write_text("\n".join(rows))
        cls.machine.run("import", cls.machine.dir / "rows.csv")
        cls.machine.run("tune", "--assume", "commutative-ops,matching-types,same-types,full-arguments")

    def replay(self, text, *words):
        return self.machine.json("replay", self.write("trace", text), *words)

    def takes(self, expected_us, text, *words):
        self.assertAlmostEqual(self.replay(text, *words)["default_us"] / expected_us, 1, delta=0.002)

    def fails(self, cause, text):
        done = self.machine.run("replay", self.write("trace", text), status=1, timeout=20)
        self.assertRegex(done.stderr, cause)
        self.assertEqual(done.stdout, "")


class Times(Replaying):
    def test_messages_and_work_add_up_along_the_longest_path(self):
        self.takes(2 * message_us(8000) + 100 + 50, "0 send 1 0 1e3 0\n0 recv 1 0 1000 0\n0 sleep 5e-5\n"
                   "1 recv 0 0 1000 0\n1 compute 2e5\n1 send 0 0 2000 1\n", "--speed", "2 Gf")

    def test_only_a_long_or_synchronous_send_waits_for_its_receive(self):
        trace = "0 {} 1 0 {}\n0 sleep 1e-3\n1 sleep 1e-3\n1 recv 0 0 1e5\n"
        self.takes(1000, trace.format("send", 100))
        self.takes(2000 + message_us(100), trace.format("Ssend", 100))
        self.takes(2000 + message_us(1e5), trace.format("send", 1e5))
        self.takes(1000, trace.format("send", 1e5), "--eager-limit", "1M")

    def test_messages_share_a_link_and_overlap_work(self):
        self.takes(LATENCY_US + 2000, "0 isend 1 0 1e6\n0 isend 2 0 1e6\n0 sleep 1e-3\n0 waitall\n"
                   "1 recv 0 0 1e6\n2 recv 0 0 1e6\n")

    def test_a_wait_takes_the_request_that_it_names(self):
        trace = ("0 irecv 1 5 1\n0 irecv 1 6 1\n0 {}\n0 sleep 1e-3\n0 waitall\n"
                 "1 send 0 6 0\n1 sleep 1e-4\n1 send 0 5 0\n")
        for wait, us in [("wait 1 0 5", 1110), ("wait 1 0 6", 1010), ("wait", 1010), ("waitAny 2", 1010),
                         ("test 1 0 5", 1000)]:
            with self.subTest(wait):
                self.takes(us, trace.format(wait))

    def test_the_tuning_changes_only_its_collectives(self):
        report = self.replay("2 sleep 1e-3\n" + on_all("allreduce 2 0 0", "bcast 131072 1", "allreduce 2 0 0"))
        self.assertAlmostEqual(report["default_us"] / 3000, 1, delta=0.03)
        self.assertAlmostEqual(report["tuned_us"] / 2250, 1, delta=0.03)
        parts = {part["part"]: part for part in report["parts"]}
        self.assertEqual((parts["allreduce"]["calls"], parts["bcast"]["calls"]), (2, 1))
        self.assertEqual(parts["allreduce"]["default_us"], parts["allreduce"]["tuned_us"])
        self.assertAlmostEqual(sum(part["default_us"] for part in parts.values()), report["default_us"], delta=0.1)

    def test_a_size_that_was_timed_is_not_rounded(self):
        rows = [f"some-mpi,reduce,{name},4,1,{8 * 4 ** k},300,0" for k in range(10) for name in ("default", "binomial")]
        self.site.run("import", self.write("rows.csv", "\n".join(
            ["mpi,collective,algorithm,nodes,ppn,bytes,time_us,spread", *rows,
             "some-mpi,reduce,default,4,1,100004,600,0"])))
        report = self.site.json("replay", self.write("trace", on_all("reduce 100004 0")))
        self.assertAlmostEqual(report["default_us"], 600, delta=2)

    def test_uneven_blocks_pass_the_roots_link_in_turn(self):
        self.takes(LATENCY_US + 600, "".join(f"{rank} gatherV {count} 9e5 1e5 2e5 3e5 0\n"
                                             for rank, count in enumerate([9e5, 1e5, 2e5, 3e5])))

    def test_a_sender_far_ahead_and_requests_that_are_only_tested(self):
        count = 40000
        self.takes(LATENCY_US + count, "0 send 1 0 1000\n" * count +
                   "1 irecv 0 0 1000\n1 test 0 1 0\n" * count)
        self.takes(LATENCY_US + 1000, "0 send 1 0 1000\n" * 1000 + "0 send 1 1 0\n1 recv 0 1 0\n" +
                   "1 recv 0 0 1000\n" * 1000)


def on_both(*actions):
    return "".join(f"{rank} {action.format(own=rank, peer=1 - rank)}\n" for rank in (0, 1) for action in actions)


class Requests(Replaying):
    SWAP = ["irecv {peer} 1 1e6", "isend {peer} 1 1e6"]

    def test_messages_count_however_the_program_completes_them(self):
        tests = ["test {peer} {own} 1", "test {own} {peer} 1"]
        for ending, guesses in [([], 12), (["testall"], 12), (["testany"] * 3, 12), (["testsome"], 12), (tests, 0),
                                (["waitAny 2"] * 2, 0), (tests + ["waitall 2"], 0)]:
            with self.subTest(ending):
                report = self.replay(on_both(*(self.SWAP + ending) * 3))
                self.assertAlmostEqual(report["default_us"] / (3 * message_us(1e6)), 1, delta=0.002)
                self.assertEqual(report["guessed_requests"], guesses)

    def test_messages_that_start_together_are_not_waited_for_in_turn(self):
        self.takes(message_us(2e6), on_both(*["irecv {peer} 1 1e6"] * 2, *["isend {peer} 1 1e6"] * 2))

    def test_a_guess_is_owned_up_to(self):
        done = self.machine.run("replay", self.write("trace", on_both(*self.SWAP)))
        self.assertRegex(done.stderr, r"trace:\d: .*guess.*MPI_Waitsome")

    def test_only_the_last_test_waits(self):
        for test in ("testall", "test {peer} {own} 1"):
            self.takes(message_us(1e6) + 2000, on_both(*self.SWAP, test, "sleep 5e-4", test, "sleep 2e-3"))
            self.takes(2000, on_both(*self.SWAP, test, "sleep 2e-3", "waitall 2"))

    def test_a_guess_gives_way_to_a_deadlock(self):
        self.takes(2 * message_us(1e5) + 1000, "0 isend 1 1 1e5\n0 sleep 1e-3\n0 isend 1 2 1e5\n"
                   "1 recv 0 2 1e5\n1 recv 0 1 1e5\n")

    def test_a_waitall_can_leave_a_request_open(self):
        start = ["irecv {peer} 9 8", *self.SWAP, "waitall 2", "send {peer} 9 8"]
        self.takes(message_us(1e6) + message_us(8), on_both(*start, "wait {peer} {own} 9"))
        self.assertEqual(self.replay(on_both(*start, "waitall 1"))["guessed_requests"], 2)

    def test_a_buffered_send_never_waits(self):
        for send in (["bsend {peer} 1 1e6"], ["ibsend {peer} 1 1e6", "wait {own} {peer} 1"]):
            self.takes(message_us(1e6), on_both(*send, "recv {peer} 1 1e6"))

    def test_a_persistent_receive_is_from_the_rank_that_its_wait_names(self):
        self.takes(2000 + message_us(1e5), "0 Start 0 3 1e5 0\n0 wait 2 0 3\n0 sleep 1e-3\n0 recv 1 3 8\n"
                   "1 send 0 3 8\n2 sleep 1e-3\n2 Start 0 3 1e5 0\n2 wait 2 0 3\n")
        self.takes(message_us(1e5), on_both("Start {own} 3 1e5 0", "Start {peer} 3 1e5 0", "waitall 2"))

    def test_a_non_blocking_collective_overlaps_work_and_is_not_tuned(self):
        for actions, us in [(["sleep 4e-4", "wait 0 0 -3335", "sleep 1e-3"], 2000), (["sleep 3e-3", "waitall 1"], 3000),
                            (["iallreduce 2 0 0", "wait -333 -333 -4446", "sleep 1e-3", "waitall 1"], 2500)]:
            report = self.replay(on_all("ibcast 131072 1", *actions))
            self.assertAlmostEqual(report["default_us"] / us, 1, delta=0.03)
            self.assertEqual(report["tuned_us"], report["default_us"])

    def test_accesses_end_at_a_flush(self):
        for access, us in [("Put", message_us(1e6)), ("Get", message_us(1e6)), ("Get_accumulate", 2 * message_us(1e6))]:
            self.takes(us + 100, f"0 {access} 1 0 1e6 6\n0 sleep 5e-4\n0 Win_unlock\n0 sleep 1e-4\n1 Win_lock\n")
        self.takes(message_us(1e6) + 100, "0 Raccumulate 1 0 1e6 6\n0 wait 0 1 -6671\n0 sleep 1e-4\n1 init\n")


def random_program(dice, ranks):
    """Each message is added to both of its ranks at once, so no order can deadlock."""
    lines = [["init"] for _ in range(ranks)]
    for _ in range(1500):
        a, b = dice.sample(range(ranks), 2)
        size, tag = dice.choice([0, 10, 3000, 200000]), dice.randrange(3)
        lines[a] += [f"compute {dice.randrange(10 ** 6)}", f"{dice.choice(['send', 'isend'])} {b} {tag} {size} 6"]
        lines[b] += [f"{dice.choice(['recv', 'irecv'])} {a} {tag} {size} 6", dice.choice(["waitall", "comm_dup"])]
        if dice.random() < 0.03:
            call = dice.choice([f"bcast {size} {a} 6", f"allreduce {size} 10 1", "barrier"])
            lines = [own + [call] for own in lines]
    return [[f"{rank} {line}\n" for line in own + ["waitall", "finalize"]] for rank, own in enumerate(lines)]


class Forms(Replaying):
    def test_every_arrangement_and_spelling_gives_the_same(self):
        for seed in range(3):
            dice = random.Random(seed)
            ranks = random_program(dice, 4)
            text = "".join(map("".join, ranks))
            expected = self.replay(text)
            self.assertEqual(expected["lines"], text.count("\n"))
            order = [rank for rank, own in enumerate(ranks) for _ in own]
            dice.shuffle(order)
            rests = [iter(own) for own in ranks]
            (self.scratch / "files").mkdir(exist_ok=True)
            for rank, own in enumerate(ranks):
                self.write(f"files/rank {rank}", "".join(own).replace("\n", "\r\n"))
            self.write("files/all", text)
            for form in ["".join(next(rests[rank]) for rank in order), text.upper().replace("\n", "\r"),
                         "\ufeff# title\r\n" + text.replace(" ", "\t").replace("\n", " \r\n\r\n").rstrip(),
                         re.sub(r"(?m)^(?=\d)", "p", text).replace(" 6\n", "\n").replace(" 3000", " 3e3"),
                         "".join(f"/where/it/was/files/rank {rank}\r\n" for rank in (2, 0, 3, 1)), "files/all\n"]:
                self.assertEqual(self.replay(form), expected, form[:60])

    def test_init_can_make_doubles_the_usual_type(self):
        self.takes(message_us(8000), "0 init 1\n0 send 1 1000\n1 init 1\n1 recv 0 1000\n")

    def test_a_derived_type_needs_its_size(self):
        trace = "0 send 1 0 100 -1\n1 recv 0 0 100 -1\n"
        self.fails("trace:1: .*--derived-bytes", trace)
        self.takes(message_us(2400), trace, "--derived-bytes", 24)


class BadInput(Replaying):
    def test_a_malformed_line_is_named(self):
        for line, cause in [("1 shout", "unknown action"), ("1 bcast", "arguments"), ("1 bcast 1,5", "not a number"),
                            ("1 compute nan", "not a number"), ("1 bcast -1", "0 or more"), ("1 bcast 1 2", "ranks"),
                            ("1 send 7 0 1", "ranks"), ("1 bcast 1 0 55", "datatype"), ("1 bcast 1e15", "limit"),
                            ("1 gatherv 1 1", "arguments"), ("1 wait 1", "request"), ("barrier", "start with a rank"),
                            ("99999999 init", "limit")]:
            with self.subTest(line):
                self.fails(f"trace:4: .*{cause}", f"0 init\n\n1 init\n{line}\n")

    def test_files_that_are_missing_or_mixed_up(self):
        self.write("a", "0 init\n")
        self.write("b", "1 init\n0 init\n")
        self.write("c", "0 init\n")
        for cause, text in [("is empty", "\n"), ("trace:2: .*gone", "a\ngone\n"), ("b:2: .*rank 0", "a\nb\n"),
                            ("both of rank 0", "a\nc\n"), ("no rank 1", "0 init\n2 init\n"), ("NUL", "0\0 init"),
                            ("limit of 16 MiB", "0 init\n0 init" + " " * (17 << 20))]:
            self.fails(cause, text)

    def test_ranks_that_disagree_about_a_collective(self):
        for other in ("barrier", "bcast 9 0", "bcast 8 1", "finalize"):
            self.fails(r"disagree.*trace:1\), but rank 1", f"0 bcast 8 0\n1 {other}\n")

    def test_what_is_never_matched(self):
        self.fails("trace:2: rank 1's receive from rank 0 is never", "0 send 1 5 8\n1 recv 0 6 8\n")
        self.fails("trace:2: rank 1's receive from any rank", "0 barrier\n1 recv -333 0 8\n1 barrier\n")
        self.fails("trace:1: rank 0's receive", "0 irecv 1 0 8\n1 init\n")
        self.fails("trace:1: rank 0's receive", "0 recv 1 0 8\n0 send 1 0 8\n1 recv 0 0 8\n1 send 0 0 8\n")
        self.fails("trace:1: rank 0's send", "0 send 1 0 8\n1 init\n")
        self.fails("eager-limit", "0 send 1 0 1e6\n0 recv 1 0 1e6\n1 send 0 0 1e6\n1 recv 0 0 1e6\n")
        self.fails("limit", "1 init\n" + "0 irecv 1 0 8\n" * 40000 + "0 waitall\n")

    def test_what_the_format_loses_is_named(self):
        for line, cause in [("Startall", "MPI_Start for each"), ("Win_post", "which ranks"),
                            ("IO - read 80", "storage"), ("allgatherv 5 5", "no communicator")]:
            self.fails(f"trace:2: .*{cause}", f"0 init\n1 {line}\n")
        self.fails("never matched.*MPI_Cancel", "0 irecv 1 9 1\n0 wait 1 0 9\n1 init\n")
        self.fails("disagree.*ibarrier", "0 ibarrier\n1 barrier\n")


@unittest.skipUnless(shutil.which("smpirun") and (BUILD / "libexec/colltune/colltune-probe-smpi").exists(),
                     "needs SimGrid")
class SimGrid(Replaying):
    def setUp(self):
        super().setUp()
        # smpirun cannot take a path with a space.
        self.write("hosts", "".join(f"n{rank}\n" for rank in range(9)))
        shutil.copy(SOURCE / "configs/fat-tree.xml", self.scratch)
        run("smpicc", SOURCE / "tests/programs/traced.c", "-o", "traced", cwd=self.scratch)
        self.smpirun = ["smpirun", "-np", 9, "-platform", "fat-tree.xml", "-hostfile", "hosts",
                        "--cfg=smpi/simulate-computation:no", "--cfg=smpi/coll-selector:default"]

    def trace(self, program):
        run(*self.smpirun, "-trace-ti", "-trace-file", program, "./traced", program, cwd=self.scratch)
        return self.scratch / program

    def test_every_line_that_simgrid_writes_is_understood(self):
        calls = {part["part"]: part["calls"] for part in self.machine.json("replay", self.trace("oddities"))["parts"]}
        once = "barrier gather scatter allreduce scan exscan allgatherv alltoallv reduce_scatter reduce_scatter_block"
        self.assertEqual(calls, {"point_to_point": 9 + 16, **dict.fromkeys(once.split(), 1)})

    def test_every_request_that_simgrid_writes_finds_its_wait(self):
        report = self.machine.json("replay", self.trace("requests"))
        self.assertEqual({part["part"]: part["calls"] for part in report["parts"] if "calls" in part},
                         {"point_to_point": 9 * (4 + 7), "other_collectives": 17 + 2})
        self.assertEqual(report["guessed_requests"], 9 * 2)

    def test_predictions_are_near_simgrids_own_replay(self):
        self.site.run("calibrate", "--budget", "10s", "--collectives", "barrier", "--", *self.smpirun, cwd=self.scratch)
        for program in ("wavefront", "particles"):
            predicted_us = json.loads(self.site.run("replay", "--json", self.trace(program)).stdout)["default_us"]
            log = run(*self.smpirun, "-replay", program, cwd=self.scratch).stderr
            self.assertAlmostEqual(predicted_us / 1e6 / float(re.search(r"Simulation time (\S+)", log)[1]), 1,
                                   delta=0.15, msg=program)

    def test_only_the_first_bcast_pays_the_set_up(self):
        self.smpirun[-1] = "--cfg=smpi/coll-selector:mpich"
        traces = [self.write(f"bcast-{calls}", on_all("init", *["bcast 100 0 1"] * calls, "finalize", ranks=9))
                  for calls in (1, 2)]
        self.site.run("calibrate", "--budget", "10s", "--workload", traces[0], "--", *self.smpirun, cwd=self.scratch)
        once_us, twice_us = (self.site.json("replay", trace)["default_us"] for trace in traces)
        self.assertLess(twice_us, 1.3 * once_us)
