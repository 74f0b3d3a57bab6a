"""What makes a change a matter of security, as patterns with spaces between them.

A pattern is matched against whole words of a qualified name, which is first put in lower case with `_` between its
words and `.` after each qualifier. `(` follows a name that is called, `[` one that is indexed, and `=true` or
`=false` one that is set so. Patterns are regular expressions in which a dot, and a bracket at the end, are literal.
"""

_WHO = r"""
        o?auth[nz2]? (un)?authenticat\w+ (un)?authori[sz]\w+ log_?in log_?out sign_?in permissions? acls? rbac
        jwt saml sso oidc csrf xsrf cors"""
_CIPHERS = r"b?crypt scrypt crypto\w* (en|de)crypt\w* ciphers? tls ssl openssl x509"
_KEYS = r"secrets? passwords? passwd passphrase credentials? keychain keystore"

SUBJECTS = {
    "authentication": _WHO
    + r"""
        is_(admin|superuser|staff) (has|require|check)s?_(role|perm|access|admin) allow_anonymous permit_all
        pre_authorize roles_allowed current_user bearer cookies? session_(id|key|token) ^\$?_?session[
        set_?[ug]id( access_control_allow\w* (user|account).roles?""",
    "user input": r"""
        (req|request).(args|form|files?|json|data|body|query|params|headers?|get|post|values|input|all)
        (req|request).get_(json|data|parameter|header|input_stream|query_string)
        ^\$_(get|post|request|files|server) ^params[ params.(require|permit) form_value( url.query(
        ^(c|ctx).(query|param|post_form|(should_)?bind\w*)( call.(parameters|receive\w*)
        query_(params?|parameters|string) search_params request_(param|body) path_variable
        from_(body|query|form|route) upload(ed)?_file multipart ^(web.)?(form|query)( location.(hash|search)
        inner_html outer_html insert_adjacent_html document.write v.html \w*.html( html_safe mark_safe
        html.raw template.html render_template_string bypass_security\w* autoescape saniti[sz]e\w* escape_html
        html_?escape htmlspecialchars xss ^redirect(_to)?( (res|response|http).(send_)?redirect( ^input(
        ^f?gets( ^[fs]?scanf( ^str(cpy|cat)( ^v?sprintf( evaluate_java_?script load_html\w*""",
    "queries": r"""
        (cursor|cur|conn|connection|db|database|session|tx|stmt|statement|pdo|pool|engine).(exec|query|raw)\w*(
        \w*.execute(many|script)?( \w*.query( execute_(query|update|non_query|reader|scalar|sql\w*)
        (prepare|create)_statement create_(native_)?query raw_(query|sql) query_(raw|row)\w*
        (where|order_by|select|having)_raw objects.(raw|extra)( sql sqlx sqlite3?_(exec|prepare\w*)
        (mysqli?|pg)_query p_?qexec jdbc\w* ^db.(select|statement|unprepared|prepare) pdo.prepare xpath
        ldap\w*""",
    "file paths": r"""
        ^f?open(at)?( (os|fs|io|codecs|tokio.fs).(open|create|remove|unlink|rename|chmod|chown|symlink|rm)\w*(
        (file)?path.(join|resolve|combine|clean|of)( paths.get( path(_buf)?.(new|from)( realpath canonicalize
        (read|write|send|serve|open|delete|remove|copy)_?(all_)?file(_sync)?(
        files?.(read|write|open|create|delete|copy|join)\w*( ^file( fs.(read|write)\w*( [io]fstream
        file_(input|output)?_?stream file_(reader|writer|manager|utils) file_(get|put)_contents
        contents_of(_file)?( create_(read|write)_stream \w*.(read|write)_(text|bytes)( send_from_directory
        shutil. rmtree unlink( chmod mk_?temp extract_?all zip_?(file|entry) tarfile appending_path_component
        file_url_with_path move_uploaded_file""",
    "processes": r"""
        subprocess popen child_process ^(os.|kernel.|std.)?system(
        ^(os.|syscall.)?exec(v|ve|vp|l|lp|_sync|_file\w*)?( exec.command\w* ^(process.)?command.new(
        process_(builder|start_info) process.(start|run|spawn)\w* ^process( ^.exec( runtime.(exec|get_runtime)
        ns_task shell_exec passthru proc_open open3 posix_spawn ^spawn_sync( shell=true create_process\w*
        system.cmd os.execute ^(window.)?eval( ^eval$ (instance|class|module)_eval vm.run_in\w* ^sudo
        invoke_expression dlopen""",
    "deserialization": r"""
        c?pickle unpickl\w* (marshal|dill|joblib|torch|yaml).(unsafe_|full_)?load\w* shelve unserialize
        deseriali[sz]e\w*( deserialize_object object_input_stream read_object( read_value( xml_decoder
        binary_formatter type_name_handling (json|xml|yaml|gob).(unmarshal|new_decoder)
        (serde_\w+|bincode).from_\w+ ns_keyed_unarchiver json_decoder json_?decode( decode_from_string
        from_json( json.(parse|loads?)( etree.(parse|fromstring) xml_parser document_builder_factory
        simplexml_load\w* load_xml""",
    "outside calls": r"""
        (requests|httpx|axios|dio|aiohttp|reqwest|ureq|faraday|htt_?party|https?).(get|post|put|patch|delete|request|new_request)\w*
        urlopen urllib3?.request ^(window.)?fetch( ^axios( reqwest xml_http_request
        http_(client|url_connection) web_(client|request) rest_template url_(session|request)
        net.(http|dial\w*) uri.open open_connection( curl wget ^(socket.)?socket( web_socket(
        tcp_stream.connect getaddrinfo smtp\w* guzzle\w* alamofire""",
    "cryptography": _CIPHERS
    + r"""
        hashlib hmac md5 sha_?(1|256|512) aes rsa ecdsa ed25519 argon2 pbkdf2\w* message_digest secure_random
        urandom certificates? cert_none verify=false verify_(none|peer|ssl|host\w*|signature) insecure\w*
        check_hostname hostname_verifier trust_(manager|all) accept_invalid_certs ^evp_\w+ math.random""",
    "secrets": _KEYS
    + r"""
        api_?key (private|access|signing|master)_key (access|refresh|api|session|bot|github|slack|reset)_token
        connection_string database_url""",
}

IN_PATHS = {
    "authentication": _WHO + " security",
    "cryptography": _CIPHERS,
    "secrets": _KEYS + r" (?<![^/]).env",
}
