<?xml version="1.0" ?>
<coverage version="7.18.1" lines-valid="14" lines-covered="7" line-rate="0.5" branches-covered="0" branches-valid="0" branch-rate="0" complexity="0">
	<sources>
		<source>/build/stocktake</source>
	</sources>
	<packages>
		<package name="." line-rate="0.5" branch-rate="0" complexity="0">
			<classes>
				<class name="stocktake.py" filename="stocktake.py" complexity="0" line-rate="0.5" branch-rate="0">
					<methods/>
					<lines>
						<line number="3" hits="1"/>
						<line number="4" hits="1"/>
						<line number="7" hits="1"/>
						<line number="9" hits="1"/>
						<line number="10" hits="1"/>
						<line number="13" hits="1"/>
						<line number="15" hits="0"/>
						<line number="16" hits="0"/>
						<line number="17" hits="0"/>
						<line number="18" hits="0"/>
						<line number="21" hits="1"/>
						<line number="22" hits="0"/>
						<line number="23" hits="0"/>
						<line number="24" hits="0"/>
					</lines>
				</class>
			</classes>
		</package>
	</packages>
</coverage>
