"""What calls for a security review. The cases are model-labelled."""

import random

import pytest

from recuse.syntax.languages import LANGUAGES
from recuse.workflows.review.checks.security_triggers import security_triggers

PLAIN = {
    "authentication": """
        py @login_required | ts if (!user.isAdmin) return | go claims, err := jwt.Parse(raw, key)
        java @PreAuthorize("hasRole('A')") | cs [AllowAnonymous] | rb skip_before_action :authenticate_user!
        kt call.respond(HttpStatusCode.Unauthorized) | swift r.setValue(t, forHTTPHeaderField: "Authorization")
        php $_SESSION['id'] = 1; | rs check_permission(&user)?; | dart await signIn(user); | c setuid(0);""",
    "user input": """
        js el.innerHTML = name | tsx <p dangerouslySetInnerHTML={x} /> | vue <p v-html="text"></p>
        py name = request.args["name"] | php echo $_GET['q']; | rb name = params[:name] | c strcpy(to, from);
        go name := r.FormValue("name") | java request.getParameter("q"); | cs var q = Request.Query["q"];
        kt val id = call.parameters["id"] | ts const id = req.params.id | fs let q = ctx.Request.Form""",
    "queries": """
        py cursor.execute(f"{text}") | py text = "SELECT a FROM t WHERE b = " + b | go db.Query(text)
        java st.executeQuery(text); | cs new SqlCommand(text); | php mysqli_query($link, $text);
        rb User.find_by_sql(text) | rs sqlx::query(&text); | dart db.rawQuery(text); | kt db.execSQL(text)
        swift sqlite3_exec(db, text) | ts prisma.$queryRawUnsafe(text) | js q = `select * from t where a = ${a}`""",
    "file paths": """
        py open(name) | py os.path.join(root, name) | js fs.readFileSync(name) | go os.Open(name)
        java new File(root, name); | cs File.ReadAllText(name); | fs File.Delete(name) | c fopen(name, "r");
        rs fs::read_to_string(name); | php file_get_contents($name); | rb File.read(name) | kt File(name)
        swift FileManager.default.removeItem(at: url) | dart File(name).delete(); | cpp std::ifstream in(name);""",
    "processes": """
        py subprocess.run(line) | py run(line, shell=True) | js require("child_process") | js eval(text)
        go exec.Command(line) | rs Command::new(line); | java Runtime.getRuntime().exec(line); | c system(line);
        kt ProcessBuilder(line) | cs Process.Start(line); | fs Process.Start line | php shell_exec($line);
        rb `ls #{name}` | rb system "ls #{name}" | swift let task = Process() | dart Process.run(line, []);
        sh eval "$line" | lua os.execute(line)""",
    "deserialization": """
        py pickle.loads(data) | py yaml.load(data) | java new ObjectInputStream(in); | php unserialize($data);
        rb Marshal.load(data) | cs new BinaryFormatter(); | go json.Unmarshal(data, &v) | rs bincode::deserialize(b);
        swift NSKeyedUnarchiver.unarchiveObject(with: data) | dart jsonDecode(data); | js JSON.parse(data)""",
    "outside calls": """
        py requests.get(url) | js await fetch(url) | go http.Get(url) | rs reqwest::get(url); | kt OkHttpClient()
        java url.openConnection(); | cs new HttpClient(); | php curl_exec($handle); | rb Net::HTTP.get(uri)
        swift URLSession.shared.data(from: url) | dart http.get(url); | c curl_easy_perform(handle);""",
    "cryptography": """
        py get(url, verify=False) | py hashlib.md5(data) | go c := Config{InsecureSkipVerify: true} | cs MD5.Create();
        java Cipher.getInstance("DES"); | js crypto.createHash("md5") | rb Digest::SHA1.hexdigest(data)
        swift Insecure.MD5.hash(data: data) | c EVP_DigestInit(context, kind); | rs Sha256::new();""",
    "secrets": """
        py DB_PASSWORD = "x" | py os.environ["API_KEY"] | ts const key = process.env.STRIPE_SECRET | yml password: x
        kt log("sent with $accessToken now") | swift let apiKey = "x" | sh echo "it is ${DB_PASSWORD}" """,
}
CASES = [
    (subject, *case.strip().split(" ", 1))
    for subject, table in PLAIN.items()
    for line in table.strip().splitlines()
    for case in line.split(" | ")
]


def triggers(path, text, lines=None):
    text = f"<?php {text}" if path.endswith(".php") else text
    return security_triggers(path, text.encode(), range(text.count("\n") + 1) if lines is None else lines)


@pytest.mark.parametrize("subject", PLAIN)
def test_plain_cases_trigger(subject):
    cases = [(suffix, code) for each, suffix, code in CASES if each == subject]
    assert [case for case in cases if subject not in str(triggers(f"a.{case[0]}", case[1]))] == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "# see the pull request: password, pickle.loads\nx = 1"),
        ("a.py", 'def f():\n    """Never\n    eval(password)."""'),
        ("a.py", 'print("Please select a password from the list")'),
        ("a.py", "author = tokens[0].executor; model.eval(); pattern.exec_count"),
        ("a.kt", "/* the\n password */ val x = 1 // login"),
        ("a.swift", 'let text = "Your password is wrong" // exec(x)'),
        ("a.fs", "(* password *) let x = 1"),
        ("a.lua", "-- password\nx = 1"),
        ("run", "#!/bin/sh\n# password\nls"),
        ("a.tsx", "const a = <p>Enter your password</p>"),
        ("a.vue", "<!-- login -->\n<p>Enter your password</p>"),
        ("a.yml", "title: Reset your password"),
        ("docs/security.md", "cursor.execute(password)"),
    ],
)
def test_prose_does_not(path, text):
    assert triggers(path, text) == []


def test_it_says_what_triggered():
    assert triggers("a.py", 'cursor.execute(f"{a}", verify=False)') == [
        "queries: `cursor.execute`",
        "cryptography: `verify=False`",
    ]
    assert triggers("app/auth/views.py", "x = 1") == ["authentication: `auth` in the path"]
    assert triggers("app/authors.py", "x = 1") == []
    assert triggers("a.md", "ghp_" + "aB3" * 12) == ["secrets: a credential"]


def test_only_changed_lines_and_the_calls_that_they_are_in_count():
    text = "x = 1\ncursor.execute(\n    text + name,\n)\n"
    assert triggers("a.py", text, [0, 99]) == []
    assert triggers("a.py", text, [2]) == ["queries: `cursor.execute`"]


def test_any_bytes_are_read_and_no_line_is_lost():
    chance = random.Random(1)
    pieces = [b'"', b"'", b"/*", b"*/", b"#", b"\n", b"\r\n", b"\xff", b"\0", b"a b", b"<p>", b"{", b"\\"]
    for source in (language for language in LANGUAGES if language.program):
        noise = b"".join(chance.choices(pieces, k=60))
        found = security_triggers(f"a{source.files.split()[0]}", noise + b"\n", range(70))
        assert set(found) <= {"processes: a command in backticks"}
